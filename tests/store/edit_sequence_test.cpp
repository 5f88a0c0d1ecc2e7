// After any sequence of edits, an incremental run gives the diagnosis that one from scratch does.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>

#include "analysis/store/database.h"
#include "tests/store/fixture.h"

namespace culprit::test {
namespace {

/// One way in which a number gets into the program, and the expression that fetches it.
struct Knob {
  const char* name;
  const char* expression;
};

constexpr std::array knobs{Knob{"body", "{}"},
                           Knob{"callee", "callee()"},
                           Knob{"constant", "constant"},
                           Knob{"table", "table[x & 1]"},
                           Knob{"macro", "MACRO"},
                           Knob{"header", "in_header()"},
                           Knob{"literal", "atoi(\"{}\")"},
                           Knob{"data", "read_number(\"data/number.txt\")"},
                           Knob{"flag", "FLAG"},
                           Knob{"vendored", "vendored()"},
                           Knob{"lazy", "lazy()"},
                           Knob{"early", "configured"},
                           Knob{"generated", "read_number(\"generated.txt\")"}};

/// Each knob has a function, and two tests that pass while the knob is at 1.
class Model {
 public:
  explicit Model(unsigned seed) : random_(seed) {
    for (const Knob& knob : knobs) {
      values_[knob.name] = 1;
      in_first_file_[knob.name] = random_() % 2 == 0;
      for (const int x : {2, 9}) cases_.push_back({knob.name, x});
    }
    std::ranges::shuffle(cases_, random_);
  }

  /// Every kind of edit, in a random order, with some of them undone later.
  std::vector<std::string> plan() {
    std::vector<std::string> edits{"comment", "comment in tests", "add test", "remove test"};
    for (const Knob& knob : knobs) edits.emplace_back(knob.name);
    edits.insert(edits.end(), 2, "undo");
    std::ranges::shuffle(edits, random_);
    edits.emplace_back("undo all");
    return edits;
  }

  void apply(const std::string& edit) {
    if (edit == "comment") {
      padding_[knobs[random_() % knobs.size()].name] += "/* A comment. */\n\n";
    } else if (edit == "comment in tests") {
      padding_["tests"] += "\n// A comment.\n";
    } else if (edit == "add test") {
      cases_.push_back({knobs[random_() % knobs.size()].name, 10 + std::ssize(cases_)});
    } else if (edit == "remove test") {
      cases_.erase(cases_.begin() + (random_() % cases_.size()));
    } else if (edit.starts_with("undo")) {
      for (auto& [name, value] : values_) {
        if (edit == "undo all" || random_() % 2 == 0) value = 1;
      }
    } else {
      values_.at(edit) = 2 + (random_() % 3);
    }
  }

  std::map<std::string, std::string> files() {
    std::map<std::string, std::string> files{
        {"culprit.toml", configuration()},
        {"Makefile", makefile()},
        {"data/number.txt", fmt::format("{}\n", values_["data"])},
        {"third_party/other.c",
         fmt::format("int vendored(void) {{ return {}; }}\n", values_["vendored"])},
        {"src/maker.c", fmt::format("#include <stdio.h>\nint main(void) {{ puts(\"{}\"); }}\n",
                                    values_["generated"])},
        {"src/lib.h", header()},
        {"src/first.c", "#include \"lib.h\"\n" + support()},
        {"src/second.c", "#include \"lib.h\"\n"},
        {"tests/plain.c", plain_harness()},
        {"tests/suite.c", suite()}};
    for (const Knob& knob : knobs) {
      const std::string value = fmt::format(fmt::runtime(knob.expression), values_[knob.name]);
      files[in_first_file_[knob.name] ? "src/first.c" : "src/second.c"] += fmt::format(
          "{0}int use_{1}(int x) {{\n  int factor = {2};\n{0}  if (x > 5)\n    return x * factor;\n"
          "  return x + factor;\n}}\n",
          padding_[knob.name], knob.name, value);
    }
    return files;
  }

  /// Known without Culprit, so that the two runs cannot agree by both being wrong.
  std::size_t failing_count() {
    return std::ranges::count_if(cases_,
                                 [&](const Case& test) { return values_[test.knob] != 1; }) +
           (values_["body"] != 1) + (values_["table"] != 1);
  }

 private:
  struct Case {
    std::string knob;
    std::ptrdiff_t x;
  };

  static std::string configuration() {
    return "build = \"make -s\"\n"
           "[[test]]\nname = \"suite\"\ncommand = \"./suite\"\n"
           "[[test]]\nname = \"plain\"\ncommand = \"./plain\"\n"
           "[[test]]\nname = \"body alone\"\ncommand = \"./suite body\"\n"
           "[[test]]\nname = \"table alone\"\ncommand = \"./suite table\"\n";
  }

  std::string makefile() {
    return fmt::format(
        "CPPFLAGS = -DFLAG={}\n"
        "all: suite plain generated.txt\n"
        "OBJECTS = src/first.o src/second.o third_party/other.o\n"
        "$(OBJECTS) tests/suite.o tests/plain.o: src/lib.h Makefile\n"
        "suite plain: %: tests/%.o $(OBJECTS)\n\t$(CC) $^ -o $@\n"
        "generated.txt: src/maker.c\n\t$(CC) $^ -o maker && ./maker >$@\n",
        values_["flag"]);
  }

  std::string header() {
    std::string text = fmt::format(
        "#define MACRO {}\n"
        "static inline int in_header(void) {{ return {}; }}\n"
        "extern const int constant, table[2];\nextern int configured;\nint atoi(const char*);\n"
        "int callee(void), vendored(void), lazy(void), read_number(const char*);\n"
        "void configure(void);\nint twice(int);\n",
        values_["macro"], values_["header"]);
    for (const Knob& knob : knobs) text += fmt::format("int use_{}(int);\n", knob.name);
    return text;
  }

  std::string support() {
    return fmt::format(R"c(#include <stdio.h>
const int constant = {0}, table[2] = {{{1}, {1}}};
int configured;
static int cache;
int twice(int x) {{ return x + x; }}
int callee(void) {{ return {2}; }}
void configure(void) {{ configured = {3}; }}
static int work_out(void) {{ return {4}; }}
int lazy(void) {{
  if (cache == 0) cache = work_out();
  return cache;
}}
int read_number(const char* path) {{
  FILE* file = fopen(path, "r");
  int number = fgetc(file) - '0';
  fclose(file);
  return number;
}}
)c",
                       values_["constant"], values_["table"], values_["callee"], values_["early"],
                       values_["lazy"]);
  }

  /// It speaks to the runtime as the listener of a framework does, so cases can be left out.
  std::string suite() {
    std::string text = fmt::format(R"c(#include "../src/lib.h"
#include "{}/analysis/runtime/marks.h"
{}static int failures;
static void run(const char* name, int (*test)(void)) {{
  if (!__culprit_wants(name)) return;
  __culprit_begin(name, 0, 0, name);
  const int passed = test();
  failures += !passed;
  __culprit_end(passed ? culprit_outcome_passed : culprit_outcome_failed);
}}
)c",
                                   repository_root().string(), padding_["tests"]);
    std::string calls;
    for (const auto& [knob, x] : cases_) {
      text += fmt::format("static int {0}_{1}(void) {{ return use_{0}({1}) == {2}; }}\n", knob, x,
                          x > 5 ? x : x + 1);
      calls += fmt::format("  run(\"{0}.{1}\", {0}_{1});\n", knob, x);
    }
    return text +
           "int main(int count, char** words) {\n"
           "  if (count > 1) return (words[1][0] == 'b' ? use_body(1) : use_table(1)) != 2;\n"
           "  __culprit_adopt(&failures);\n"
           "  configure();\n" +
           calls + "  return failures != 0;\n}\n";
  }

  /// Its cases always pass, and move when comments are added.
  std::string plain_harness() {
    return "#include <assert.h>\n#include \"../src/lib.h\"\n"
           "static void check(int holds) { assert(holds); }\n" +
           padding_["tests"] +
           "static void test_one(void) { check(twice(1) == 2); }\n"
           "static void test_two(void) { check(twice(2) == 4); }\n"
           "int main(void) {\n  test_one();\n  test_two();\n}\n";
  }

  std::mt19937 random_;
  std::map<std::string, unsigned> values_;
  std::map<std::string, bool> in_first_file_;
  std::map<std::string, std::string> padding_;
  std::vector<Case> cases_;
};

/// After these, every test that still passes is one that need not have run.
const Names local_edits{"body",    "callee", "macro",   "header",
                        "literal", "lazy",   "comment", "comment in tests"};

void check_sequence(unsigned seed) {
  Model model(seed);
  std::map<std::string, std::string> written = model.files();
  const Scratch project(written);
  ASSERT_EQ(project.sh("culprit run").status, 0);

  std::string history = fmt::format("seed {}", seed);
  for (const std::string& edit : model.plan()) {
    SCOPED_TRACE(history += ", " + edit);
    model.apply(edit);
    for (const auto& [path, text] : model.files()) {
      if (std::exchange(written[path], text) != text) project.write(path, text);
    }
    const Output incremental = project.sh("culprit run");
    // Green traces are evidence that a run from scratch cannot have.
    Database(*fs::directory_iterator(project.state()) / fs::path("store.sqlite"),
             Database::Missing::fail)
        .execute("DELETE FROM green; DELETE FROM diagnosis");
    const std::string report = project.sh("culprit report --format json").out;
    // The state is moved rather than replaced, since commands in the report name its folder.
    const Output from_scratch = project.sh(
        "mv ../state ../kept; culprit run --format json --no-history; status=$?\n"
        "rm -r ../state; mv ../kept ../state; exit $status");
    ASSERT_EQ(from_scratch.status, model.failing_count() > 0 ? 1 : 0) << from_scratch.err;
    ASSERT_EQ(incremental.status, from_scratch.status) << incremental.err;
    ASSERT_EQ(report, from_scratch.out) << incremental.err;
    const auto is_failed = [](const auto& test) { return test.second == "failed"; };
    ASSERT_EQ(std::ranges::count_if(verdicts(report), is_failed), model.failing_count()) << report;
    if (local_edits.contains(edit)) {
      const std::size_t unaffected = verdicts(report).size() - model.failing_count();
      EXPECT_THAT(incremental.err, testing::HasSubstr(fmt::format("reused {} ", unaffected)));
    }
  }
}

// CULPRIT_SEEDS=N tries N sequences.
TEST(EditSequence, IncrementalDiagnosisEqualsOneFromScratch) {
  const char* wanted = std::getenv("CULPRIT_SEEDS");
  const unsigned seeds = wanted == nullptr ? 1 : std::stoul(wanted);
  for (unsigned seed = 1; seed <= seeds && !HasFailure(); ++seed) check_sequence(seed);
}

}  // namespace
}  // namespace culprit::test
