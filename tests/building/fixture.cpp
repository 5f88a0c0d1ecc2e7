#include "tests/building/fixture.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

namespace culprit::test {

Files with_clamp(Files files, const std::string& folder) {
  files.insert({{folder + "clamp.c", clamp_source}, {folder + "test_clamp.c", unit_source}});
  return files;
}

Names Built::names() const {
  Names names;
  for (const TestCommand& test : build.tests) names.push_back(test.name);
  return names;
}

const TestCommand& Built::test(const std::string& name) const {
  const auto found = std::ranges::find(build.tests, name, &TestCommand::name);
  if (found == build.tests.end()) {
    throw std::logic_error("no test " + name + " among " + testing::PrintToString(names()));
  }
  return *found;
}

int Built::status_of(const std::string& name) const { return run_process(test(name).command).code; }

Project project_of(const Scratch& scratch) { return {scratch.root(), scratch.state() / "project"}; }

Built build(const Scratch& scratch, const Names& arguments) {
  Built built;
  const Monitor monitor = {.note = [&](const std::string& note) { built.notes += note + "\n"; }};
  built.build = build_project(project_of(scratch), {arguments}, monitor);
  return built;
}

std::string build_error(const Scratch& scratch) {
  try {
    build(scratch);
    return {};
  } catch (const Error& error) {
    return error.what() + ("\n" + error.remedy());
  }
}

Ranked expect_fault_found(const Scratch& scratch, const std::string& file,
                          const std::string& command) {
  const Output output = scratch.sh(command + " --format json");
  EXPECT_EQ(output.status, 1) << output.err;
  const auto json = nlohmann::json::parse(output.out, nullptr, false);
  Ranked ranked = {.notes = output.err};
  std::vector<std::pair<std::string, std::uint32_t>> lines;
  if (json.is_object()) {
    for (const auto& suspect : json.at("suspects")) {
      lines.emplace_back(suspect.at("file"), suspect.at("line"));
      ranked.files.insert(lines.back().first);
    }
  }
  EXPECT_EQ(std::set(lines.begin(), lines.end()).size(), lines.size()) << output.out;
  EXPECT_TRUE(!lines.empty() && lines[0].first == file) << output.out;
  EXPECT_THAT(lines, testing::Contains(std::pair(file, scratch.line_of(file, "FAULT"))))
      << output.err;
  return ranked;
}

}  // namespace culprit::test
