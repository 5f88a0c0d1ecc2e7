#include "tests/analysis/traced.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/ppdg/phrases.h"
#include "analysis/support/text.h"
#include "analysis/trace/binary.h"

namespace culprit::test {

Traced::Traced(const std::map<std::string, std::string>& files, const std::string& flags)
    : scratch(files) {
  std::string sources;
  for (const auto& [path, text] : files) {
    if (path.ends_with(".c") || path.ends_with(".cpp")) sources += " " + path;
  }
  const bool is_cpp = sources.find(".cpp") != std::string::npos;
  const Output built =
      scratch.sh(fmt::format("CULPRIT_ROOT=$PWD {} -w -fverify-intermediate-code{} {} -o program",
                             is_cpp ? "culprit-c++ -std=c++20" : "culprit-cc", sources, flags));
  if (built.status != 0) throw std::runtime_error("the fixture does not build:\n" + built.err);
  add_binary(program, scratch.root() / "program");
}

TracedRun Traced::run(const std::string& arguments) {
  const TemporaryFolder logs;
  TracedRun run;
  run.output = scratch.sh(fmt::format("ulimit -c 0; {} CULPRIT_TRACES={} ./program {}", environment,
                                      logs.path().string(), arguments));
  for (const auto& log : fs::directory_iterator(logs.path())) {
    run.log_size += log.file_size();
    LogReader reader(log.path(), catalog);
    while (auto segment = reader.next()) run.segments.push_back(std::move(*segment));
  }
  std::vector<const Trace*> parts;
  parts.reserve(run.segments.size());
  for (const Segment& segment : run.segments) parts.push_back(&segment.trace);
  run.trace = concatenate(parts);
  return run;
}

const Function& Traced::function(const std::string& name) const {
  for (const auto& [id, function] : program.functions) {
    if (function->name == name) return *function;
  }
  throw std::logic_error("no function " + name);
}

std::string Traced::name_of(const Function& function, NodeId id) const {
  const Node& node = function.nodes[id];
  const auto prefix = [](const Node& any) -> std::string {
    return any.kind == Node::Kind::operands ? "D" : any.kind == Node::Kind::loop ? "L" : "";
  };
  const std::string text = scratch.read(function.file_of(node));
  const std::string_view line = line_of(text, node.range.begin.line);
  const std::size_t comment = line.rfind("// ");
  std::string name =
      prefix(node) + (comment != std::string_view::npos ? std::string(line.substr(comment + 3))
                                                        : std::to_string(node.range.begin.line));
  const auto is_namesake = [&](const Node& other) {
    return other.range.begin.line == node.range.begin.line && prefix(other) == prefix(node);
  };
  if (std::ranges::count_if(function.nodes, is_namesake) > 1) {
    name += static_cast<char>(
        'a' + std::count_if(function.nodes.begin(), function.nodes.begin() + id, is_namesake));
  }
  return name;
}

std::vector<std::string> Traced::dependences(const std::string& name) const {
  const Function& graph = function(name);
  std::vector<std::string> lines;
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    std::string& line = lines.emplace_back(name_of(graph, id) + " |");
    for (const NodeId parent : graph.nodes[id].parents) line += " " + name_of(graph, parent);
  }
  return lines;
}

std::vector<std::pair<std::string, std::uint64_t>> Traced::states(const Trace& trace) {
  std::vector<std::pair<std::string, std::uint64_t>> found;
  for (const Visit& visit : trace.visits) {
    for (const ConfigurationId id : decoder.meaning(visit.observation).configurations) {
      const Configuration& configuration = decoder.configurations[id];
      const Vertex& vertex = decoder.vertices[configuration.vertex];
      const std::string text =
          name_of(*vertex.function, vertex.id) + ": " +
          state_phrase(*vertex.function, vertex.node(), decoder.state_of(configuration));
      auto known = std::ranges::find(found, text, [](const auto& entry) { return entry.first; });
      if (known == found.end()) known = found.insert(known, {text, 0});
      known->second += visit.count;
    }
  }
  return found;
}

}  // namespace culprit::test
