#include "analysis/runner/testing/scene.h"

#include <fmt/format.h>

#include <algorithm>

namespace culprit {

std::uint64_t Scene::output_end(const LoggedProcess& process) const {
  return &process == &processes.back() ? UINT64_MAX : (&process + 1)->info.start.output_size;
}

std::string_view Scene::output_of(const Case& each) const {
  return output_between(attempt.output(), each.output_begin, each.output_end);
}

bool Scene::output_says_failure(const Case& each) const {
  return failure_pattern ? failure_pattern->found_in(output_of(each))
                         : sounds_like_failure(before_summary(output_of(each)));
}

const Hang* Scene::hang_of(std::uint32_t pid, bool ran_to_the_end) const {
  const auto found = std::ranges::find_if(attempt.hangs(), [&](const Hang& hang) {
    return hang.pid == pid || (hang.pid == 0 && ran_to_the_end);
  });
  return found == attempt.hangs().end() ? nullptr : &*found;
}

std::string Scene::how_it_ended(const LoggedProcess& process) const {
  if (const auto status = process.info.exit_status)
    return fmt::format("Exited with status {}.", *status);
  return whole.verdict == Verdict::crashed ? whole.reason : "It ended abruptly.";
}

void Scene::add_output(TestCase& test, std::string_view text) const {
  const std::string message = paths.message(text);
  test.message = paths.relative(test.message);
  test.message += (test.message.empty() || message.empty() ? "" : "\n") + message;
  if (!test.failure) test.failure = paths.find_in(message);
}

Command Scene::reproduce(const LoggedProcess& process, const std::string& selector) const {
  Command again = command.command;
  const bool is_alone = processes.size() == 1 && (selector.empty() || process.cases.size() == 1);
  const std::string& input = process.origin.file;
  const bool lacks_input = !input.starts_with('/') && selector.empty();
  if (is_alone || lacks_input || process.info.arguments.empty()) return again;
  again.arguments = process.info.arguments;
  again.directory = process.info.directory;
  again.input.reset();
  if (input.starts_with('/') && !input.starts_with("/dev/")) again.input = input;
  // The compilers were put in the environment for the sake of a script that may build.
  if (again.environment.contains("CC") && again.arguments[0].find('/') != std::string::npos) {
    for (const char* name : {"CC", "CXX", "PATH"}) again.environment.erase(name);
  }
  if (selector.empty()) return again;
  const std::string option = selector.substr(0, selector.find('=') + 1);
  std::erase_if(again.arguments, [&](const std::string& argument) {
    return option.starts_with("--") && argument.starts_with(option);
  });
  again.arguments.push_back(selector);
  return again;
}

Case Scene::join(std::span<const LoggedProcess> some, const std::string& name) const {
  Case joined = {.kind = Case::Kind::process, .result = {.test = {.name = name}}};
  if (some.empty()) return joined;
  joined.program = some.front().program();
  joined.output_begin = some.front().info.start.output_size;
  joined.output_end = output_end(some.back());
  std::set<std::string> binaries;
  for (const LoggedProcess& process : some) {
    binaries.insert(process.info.binaries.begin(), process.info.binaries.end());
  }
  joined.result.binaries.assign(binaries.begin(), binaries.end());
  if (some.size() == 1 && some[0].cases.empty()) {
    joined.result.trace = some[0].whole.result.trace;
    joined.has_spare_values = some[0].whole.has_spare_values;
  } else if (const auto trace = whole_trace(some, catalog)) {
    joined.set_trace(*trace, failed() || is_recording);
  }
  return joined;
}

void Scene::fail(Case& whole_process, const LoggedProcess& process) const {
  TestCase& test = whole_process.result.test;
  const Hang* hang = hang_of(process.info.pid, false);
  test.verdict = hang != nullptr            ? Verdict::timeout
                 : process.info.exit_status ? Verdict::failed
                                            : Verdict::crashed;
  if (process.info.exit_status != 0) {
    test.message = hang != nullptr ? describe_hang(*hang) : how_it_ended(process);
  }
  if (const auto& mark = process.whole.failure)
    test.failure = paths.locate(mark->file, mark->number);
  add_output(test, before_summary(output_of(whole_process)));
  test.reproduce = reproduce(process, "");
}

}  // namespace culprit
