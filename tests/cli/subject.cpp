#include "tests/cli/subject.h"

#include <fmt/format.h>

namespace culprit::test {

Subject::Subject(const std::string& library, const std::vector<std::string>& tests) {
  std::string driver =
      "#include <stdlib.h>\n#include \"lib.c\"\nint main(int count, char** words) {\n";
  std::string configuration = "build = \"$CC -w unit_test.c -o unit\"\n";
  for (std::size_t i = 0; i < tests.size(); ++i) {
    driver += fmt::format("  if (atoi(words[1]) == {}) return !({});\n", i, tests[i]);
    configuration += fmt::format("[[test]]\nname = {}\ncommand = \"./unit {}\"\n",
                                 nlohmann::json(tests[i]).dump(), i);
  }
  write("lib.c", library);
  write("unit_test.c", driver + "}\n");
  write("culprit.toml", configuration);
}

nlohmann::json Subject::json(const std::string& arguments) const {
  const Output output = sh("culprit " + arguments + " --format json");
  if (output.status > 1) throw std::runtime_error(output.err);
  return nlohmann::json::parse(output.out);
}

std::pair<nlohmann::json, std::size_t> Subject::suspect(const nlohmann::json& report,
                                                        const std::string& marker) const {
  const nlohmann::json& suspects = report["suspects"];
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    if (suspects[i]["line"] == line_of("lib.c", marker)) return {suspects[i], i + 1};
  }
  throw std::runtime_error(marker + " is no suspect");
}

}  // namespace culprit::test
