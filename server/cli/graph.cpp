// culprit graph: a translation unit's PPDG with its tables.
#include <fmt/format.h>

#include <memory>
#include <set>

#include "analysis/support/text.h"
#include "server/cli/output.h"
#include "server/cli/target.h"
#include "server/cli/terminal.h"
#include "server/report/graph_view.h"

namespace culprit::cli {
namespace {

struct Options {
  std::string file;
  std::string function;
  std::string format;
  std::string output;
};

/// Those of the unit if the file is compiled, and in any case those that it defines.
std::vector<const Function*> functions_of(const Program& program, const std::string& file) {
  std::set<FunctionId> in_unit;
  for (const auto& [key, unit] : program.units) {
    if (unit.source == file) in_unit.insert(unit.functions.begin(), unit.functions.end());
  }
  std::vector<const Function*> functions;
  for (const auto& [id, function] : program.functions) {
    if (!function->nodes.empty() && (function->file == file || in_unit.contains(id))) {
      functions.push_back(function.get());
    }
  }
  if (functions.empty()) {
    throw Error(file + " has no product code that the tests were built with",
                "`culprit doctor` shows which files are product code.");
  }
  return functions;
}

void keep_named(std::vector<const Function*>& functions, const std::string& name) {
  std::set<std::string> names;
  for (const Function* function : functions) names.insert(function->name);
  std::erase_if(functions, [&](const Function* function) {
    return function->name != name && !function->name.ends_with("::" + name);
  });
  if (functions.empty()) {
    throw Error("there is no function " + name,
                fmt::format("The file has {}.", listed({names.begin(), names.end()}, 20)));
  }
}

int graph(const Options& options) {
  const Target target = find_file(options.file);
  const auto knowledge = latest_knowledge(target.project);
  if (knowledge == nullptr) throw_no_run(target.project);
  std::vector<const Function*> functions = functions_of(knowledge->program, target.line.file);
  if (!options.function.empty()) keep_named(functions, options.function);
  const auto graphs = report::draw_graphs(functions, *knowledge, tested_sources(target.project));
  const std::string format = chosen_format(options.format, options.output);
  if (format == "json") {
    deliver(report::graphs_to_json(graphs), options.output);
  } else {
    deliver(format == "svg" ? report::dot_to_svg(to_dot(graphs)) : to_dot(graphs), options.output);
  }
  return exit_success;
}

const Registration registration([] {
  const auto options = std::make_shared<Options>();
  return Subcommand{
      "graph",
      "Draw a file's dependence graphs with their probability tables",
      {{.name = "FILE",
        .help = "A source file or a header",
        .target = &options->file,
        .required = true},
       {.name = "--function",
        .help = "Only the functions of this name",
        .target = &options->function},
       {.name = "--format",
        .help = "Default: by the ending of --output, or else dot",
        .target = &options->format,
        .choices = {"dot", "svg", "json"}},
       {.name = "--output", .help = "Write the result to this file", .target = &options->output}},
      nullptr,
      [options](const Monitor&) { return graph(*options); },
      {{"culprit graph src/ring.cpp --function pop --output pop.svg", "Draw one function."},
       {"culprit graph src/ring.cpp --format json", "Print all of the file's graphs as data."}}};
});

}  // namespace
}  // namespace culprit::cli
