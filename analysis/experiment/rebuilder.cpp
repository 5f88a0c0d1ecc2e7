#include "analysis/experiment/rebuilder.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/runner/build/user_files.h"
#include "analysis/sandbox/sandbox.h"
#include "analysis/support/arguments.h"
#include "analysis/support/mapped_file.h"
#include "analysis/support/words.h"
#include "analysis/trace/binary.h"

namespace culprit::experiment {
namespace {

using Words = std::vector<std::string>;

/// What a compilation and a link count for where no clock may be asked.
constexpr double c_milliseconds = 150;
constexpr double cpp_milliseconds = 600;
constexpr double milliseconds_per_symbol = 0.7;
constexpr double link_milliseconds = 50;

std::string path_in(const CompilerCall& call, const std::string& word) {
  return (fs::path(call.directory) / word).lexically_normal();
}

/// How many words, from the first, would write a file or tie the call to the sources as they were.
std::size_t unwanted_at(std::span<const std::string> words) {
  const std::string& word = words[0];
  const std::string next = words.size() > 1 ? words[1] : "";
  if (is_any(word, {"-o", "-MF", "-MT", "-MQ", "-MJ", "-include-pch"})) return 2;
  if (word == "-Xclang" && is_any(next, {"-header-include-file", "-include-pch"})) return 4;
  if (word == "-Xlinker" && next.starts_with("--dependency-file=")) return 2;
  const bool is_output = word.starts_with("-o") && !word.starts_with("-obj");
  const bool is_map = word.starts_with("-Wl,") && has_any(word, {"--dependency-file", ",-Map"});
  return is_output || is_map || is_any(word, {"-MD", "-MMD", "-MP", "-g"}) ||
         starts_with_any(word, {"-Wp,-M", "-MF", "-MJ", "-ftime-trace"});
}

/// The call without its outputs, and without the inputs for which `drops` holds.
Command repeated(const CompilerCall& call, const std::function<bool(const std::string&)>& drops) {
  Command command{.directory = call.directory};
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const std::string& word = call.arguments[i];
    if (const std::size_t count = unwanted_at(std::span(call.arguments).subspan(i))) {
      i += count - 1;
    } else if (word.starts_with('-') || i == 0 || !drops(path_in(call, word))) {
      command.arguments.push_back(word);
    }
  }
  for (std::size_t i = 0; i < call.search_paths.size() && i < search_variables.size(); ++i) {
    if (!call.search_paths[i].empty())
      command.environment[search_variables[i]] = call.search_paths[i];
  }
  return command;
}

Command compilation(const CompilerCall& call, const std::string& source) {
  return repeated(call, [&](const std::string& path) {
    std::error_code missing;
    const bool is_input =
        std::ranges::count(call.sources, path) + std::ranges::count(call.objects, path) > 0;
    return path != source && is_input && !fs::is_directory(path, missing);
  });
}

bool holds_unit(const CompilerCall& call, UnitKey key) {
  Program program;
  return std::ranges::any_of(call.outputs, [&](const std::string& output) {
    std::error_code missing;
    return fs::exists(output, missing) && std::ranges::count(add_binary(program, output), key) > 0;
  });
}

}  // namespace

Rebuilder::Rebuilder(const Specimen& specimen, Budget& budget)
    : specimen_(specimen),
      budget_(budget),
      root_(fs::canonical(specimen.project.copy())),
      folder_(specimen.project.state / "experiments"),
      calls_(Toolchain::of(specimen.project).calls()) {
  fs::create_directory(layers());
  for (const auto& [path, binary] : specimen.binaries) {
    const auto is_known = [&](UnitKey key) {
      return specimen.evidence.program.units.contains(key) || untested_.units.contains(key);
    };
    if (!std::ranges::all_of(binary.units, is_known)) add_binary(untested_, path);
  }
  std::ranges::sort(calls_, {}, &CompilerCall::outputs);
  for (const CompilerCall& call : calls_) {
    if (!call.finished) continue;
    for (const std::string& output : call.outputs) {
      by_output_[output] = by_output_[fs::weakly_canonical(output)] = &call;
    }
    for (const std::string& source : call.sources) {
      by_file_name_.emplace(fs::weakly_canonical(source).filename(), Origin{&call, source});
    }
  }
}

const Unit& Rebuilder::unit(UnitKey key) const {
  const auto& tested = specimen_.evidence.program.units;
  if (const auto found = tested.find(key); found != tested.end()) return found->second;
  if (!untested_.units.contains(key)) throw Error("a program was changed after it was built");
  return untested_.units.at(key);
}

const Function* Rebuilder::function(FunctionId id) const {
  const Function* tested = specimen_.evidence.program.find(id);
  return tested != nullptr ? tested : untested_.find(id);
}

fs::path Rebuilder::new_path() { return folder_.path() / std::to_string(++paths_); }

std::string Rebuilder::new_layer() {
  std::string name = new_path().filename();
  fs::create_directory(layers() / name);
  return name;
}

Rebuilder::Origin Rebuilder::origin_of(UnitKey key) {
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = origins_.try_emplace(key);
  if (!is_new) return known->second;
  const fs::path source = unit(key).source;
  std::vector<Origin> candidates;
  for (auto [entry, end] = by_file_name_.equal_range(source.filename()); entry != end; ++entry) {
    const auto relative = within(fs::weakly_canonical(entry->second.source), root_);
    if (relative.value_or(source) == source) candidates.push_back(entry->second);
  }
  // One source may have been compiled in several ways, of which the strictest counts.
  std::ranges::stable_partition(candidates,
                                [](const Origin& each) { return each.call->was_strict; });
  for (const Origin& candidate : candidates) {
    known->second = candidate;
    if (candidates.size() == 1 || holds_unit(*candidate.call, key)) break;
  }
  return known->second;
}

double Rebuilder::cost_of(UnitKey key) {
  const Origin origin = origin_of(key);
  if (origin.call == nullptr) return 0;
  if (budget_.is_counted()) {
    const auto size = static_cast<double>(unit(key).symbols.size() + unit(key).functions.size());
    return origin.source.ends_with(".c") ? c_milliseconds
                                         : cpp_milliseconds + (milliseconds_per_symbol * size);
  }
  return static_cast<double>(origin.call->milliseconds) / origin.call->sources.size();
}

std::vector<fs::path> Rebuilder::library_folders() const {
  std::set<fs::path> folders;
  for (const CompilerCall& call : calls_) {
    if (!call.links) continue;
    for (const std::string& input : call.objects) {
      const bool is_library = has_any(fs::path(input).filename().native(), {".so"});
      folders.insert(is_library ? fs::path(input).parent_path() : fs::path(input));
    }
    for (const std::string& flag : call.arguments) {
      if (!flag.starts_with("-Wl,") || !has_any(flag, {"-rpath"})) continue;
      for (const std::string& part : split(flag, ",:=")) folders.insert(part);
    }
  }
  return {folders.begin(), folders.end()};
}

Command Rebuilder::front_end(UnitKey key) {
  const Origin origin = origin_of(key);
  Command command = compilation(*origin.call, origin.source);
  std::erase_if(command.arguments, [](const auto& word) { return word.starts_with("-fplugin"); });
  command.arguments.emplace_back("-fsyntax-only");
  budget_.charge(cost_of(key) / 2);
  return command;
}

ProcessResult Rebuilder::run(Command command, const Texts& texts, const std::stop_token& stop) {
  Words& words = command.arguments;
  append(words,
         {"-fno-caret-diagnostics", "-fno-color-diagnostics", "-fdiagnostics-absolute-paths"});
  std::vector<fs::path> copies;
  for (const auto& [path, text] : texts) {
    write_file(copies.emplace_back(new_path()), text);
    append(words, {"-Xclang", "-remap-file", "-Xclang",
                   fmt::format("{};{}", (root_ / path).native(), copies.back().native())});
  }
  ProcessResult result =
      run_process(command, {.stop = stop, .output_limit = std::size_t{64} << 20});
  for (const fs::path& copy : copies) fs::remove(copy);
  return result;
}

void Rebuilder::examine(UnitKey key, const Words& flags, const std::stop_token& stop) {
  Command command = front_end(key);
  append(command.arguments, flags);
  run(command, {}, stop);
}

bool Rebuilder::adds_warnings(UnitKey key, const Texts& texts, const std::stop_token& stop) {
  if (!origin_of(key).call->was_strict) return false;
  const auto warnings = [&](const Texts& version) {
    Command command = front_end(key);
    // The first is the wrapper's own.
    const auto quiet = std::ranges::find(command.arguments, "-w");
    if (quiet != command.arguments.end()) command.arguments.erase(quiet);
    return std::ranges::count_if(
        split(run(command, version, stop).output, "\n"),
        [](const std::string& line) { return has_any(line, {": warning: "}); });
  };
  const auto count = warnings(texts);
  return count > 0 && count > warnings({});
}

Rebuilder::Compiled Rebuilder::compile(UnitKey key, const Texts& texts,
                                       const std::stop_token& stop) {
  const Origin origin = origin_of(key);
  if (origin.call == nullptr) return {};
  const bool has_harness = std::ranges::any_of(unit(key).functions, [&](FunctionId id) {
    const Function* own = function(id);
    return own != nullptr && own->role == Role::test;
  });
  budget_.charge(cost_of(key));
  return compile(origin, texts, has_harness, stop);
}

Rebuilder::Compiled Rebuilder::compile(const Origin& origin, const Texts& texts, bool has_harness,
                                       const std::stop_token& stop) {
  Command command = compilation(*origin.call, origin.source);
  const fs::path object = new_path() += ".o";
  Words& words = command.arguments;
  append(words, {"-c", "-fPIC", "-o", object, "-fplugin-arg-culprit-trial", "-ferror-limit=0"});
  append(words, {"-fbracket-depth=1024", "-include", trial_runtime_folder() / "switches.h"});
  // The plugin finds a harness's cases and checks by their debug information.
  if (has_harness) words.emplace_back("-g");
  ProcessResult result = run(command, texts, stop);
  if (result.succeeded()) return {object, ""};
  return {std::nullopt, std::move(result.output)};
}

std::optional<fs::path> Rebuilder::unchanged_object(const Origin& origin,
                                                    const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const std::pair key(origin.call, origin.source);
  if (unchanged_.contains(key)) return unchanged_[key];
  lock.unlock();
  const std::optional<fs::path> object = compile(origin, {}, true, stop).object;
  lock.lock();
  return unchanged_[key] = object;
}

const CompilerCall* Rebuilder::link_of(const std::string& binary) const {
  // The build may have copied it from where it was linked.
  const auto& binaries = specimen_.binaries;
  const auto is_link = [&](const std::string& path) {
    return by_output_.contains(path) && by_output_.at(path)->links;
  };
  if (is_link(binary)) return by_output_.at(binary);
  for (const auto& [path, other] : binaries) {
    if (other.units == binaries.at(binary).units && is_link(path)) return by_output_.at(path);
  }
  return nullptr;
}

/// From these the linker takes the old members too, whose constructors would then run twice.
void Rebuilder::take_out_of_whole_archives(Command& link, const Words& members,
                                           const std::stop_token& stop) {
  Words words;
  bool is_whole = false;
  for (const std::string& word : link.arguments) {
    if (has_any(word, {"-whole-archive", "--pop-state"}))
      is_whole = !has_any(word, {"--no-whole-archive", "--pop-state"});
    const fs::path archive = link.directory / word;
    if (!is_whole || !word.ends_with(".a") || word.starts_with('-')) {
      words.push_back(word);
    } else if (MappedFile(archive).bytes().starts_with("!<thin>")) {
      for (const std::string& path :
           split(run_process({{"ar", "t", archive}}, {.stop = stop}).output, "\n")) {
        if (std::ranges::count(members, fs::path(path).filename().native()) == 0)
          words.push_back(path);
      }
    } else {
      fs::copy_file(archive, words.emplace_back(new_path() += ".a"));
      Command removal{{"ar", "d", words.back()}};
      append(removal.arguments, members);
      run_process(removal, {.stop = stop});
    }
  }
  link.arguments = std::move(words);
}

bool Rebuilder::link(const std::string& binary, const Objects& objects, const std::string& layer,
                     bool is_woven, const std::stop_token& stop) {
  const CompilerCall* call = link_of(binary);
  const std::optional<fs::path> relative = within(binary, root_);
  if (call == nullptr || !relative) return false;
  Words first;
  Words members;
  std::set<std::string> replaced;
  for (const auto& [key, object] : objects) {
    if (!std::ranges::binary_search(specimen_.binaries.at(binary).units, key)) continue;
    first.push_back(object);
    replaced.insert(origin_of(key).source);
    members.push_back(fs::path(origin_of(key).call->outputs[0]).filename());
  }
  bool is_whole = true;
  Command command = repeated(*call, [&](const std::string& path) {
    const auto made = by_output_.find(path);
    const bool is_object =
        made != by_output_.end() && !made->second->links && made->second->sources.size() == 1;
    if (!is_object && std::ranges::count(call->sources, path) == 0) return false;
    const Origin origin =
        is_object ? Origin{made->second, made->second->sources[0]} : Origin{call, path};
    if (replaced.contains(origin.source)) return true;
    // Builds may compile and link in one call, or remove their objects afterwards.
    if (is_object && fs::exists(path)) return false;
    const std::optional<fs::path> object = unchanged_object(origin, stop);
    is_whole &= object.has_value();
    first.push_back(object.value_or(""));
    return true;
  });

  take_out_of_whole_archives(command, members, stop);
  // Coming first, the new objects also win over archives and over other copies of inline functions.
  Words& words = command.arguments;
  words.insert(words.begin() + 1, first.begin(), first.end());
  std::ranges::replace_if(
      words,
      [](const std::string& word) {
        return fs::path(word).filename() == runtime_path().filename();
      },
      trial_runtime_folder() / runtime_path().filename());
  const fs::path output = layers() / layer / *relative;
  fs::create_directories(output.parent_path());
  append(words, {"-Wl,--allow-multiple-definition,--strip-debug", "-o", output});
  if (is_woven) words.emplace_back("-Wl,--unresolved-symbols=ignore-all,-z,lazy");
  budget_.charge(link_milliseconds);
  return is_whole && run_process(command, {.stop = stop}).succeeded();
}

}  // namespace culprit::experiment
