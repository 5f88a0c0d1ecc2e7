// A diagnosis made by hand, for what no quick run gives: every kind of fix, and any text anywhere.
#pragma once

#include <algorithm>

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/support/hash.h"
#include "server/report/outline.h"

namespace culprit::test {

/// One of four tests fails. Line 2 of lib.c is the first suspect, and has a verified fix; line 3 is
/// the second, and has one that is not yet verified.
struct Sample {
  /// `start` opens the file, and `end` ends its lines.
  explicit Sample(const std::string& start = "", const std::string& end = "\n")
      : text(start + "int wrap(int next) {" + end + "\tif (next > 8)" + end + "\t\tnext = 1;" +
             end + "\treturn next;" + end + "}") {
    diagnosis.tests = {{.name = "first"},
                       {.name = "last",
                        .verdict = Verdict::failed,
                        .message = "8 != 0",
                        .failure = SourceLine{"test.c", 7}},
                       {.name = "late"},
                       {.name = "middle"},
                       {.name = "slow", .verdict = Verdict::skipped}};
    diagnosis.groups = {{"last"}};
    diagnosis.experiments = 40;
    diagnosis.suspects = {
        {.location = {"lib.c", {{2, 6}, {2, 14}}},
         .function = "wrap",
         .source = "if (next > 8)",
         .probability = 0.87,
         .explanation =
             Explanation{
                 .sentences = {"next == 8 here."},
                 .behaviours = {{.state = "next == 8", .failing_count = 1, .suspicious = true}},
                 .chain = {{{"lib.c", {{1, 0}, {1, 0}}}, "next is written"},
                           {{"test.c", {{7, 0}, {7, 0}}}, "last fails"}},
                 .origins = 1},
         .evidence = {{"experiments", "experiments", 40}},
         .fixes = {fix(1, ">", ">=", "if (next >= 8)")}},
        {.location = {"lib.c", {{3, 3}, {3, 11}}},
         .function = "wrap",
         .source = "next = 1;",
         .probability = 0.13,
         .failing_tests = 1,
         .fixes = {fix(2, "1;", "0;", "next = 0;")}}};
    best_fix().verified = true;
    best_fix().diff = "--- a/lib.c\n+++ b/lib.c\n@@ -1,2 +1,2 @@\n " + start +
                      "int wrap(int next) {" + end + "-\tif (next > 8)" + end +
                      "+\tif (next >= 8)" + end;
  }

  Fix fix(std::uint32_t number, const std::string& from, const std::string& to,
          const std::string& summary) const {
    const Edit edit = {static_cast<std::uint32_t>(text.find(from)),
                       static_cast<std::uint32_t>(from.size()), to};
    return {.number = number,
            .file = "lib.c",
            .file_hash = content_hash(text),
            .edits = {edit},
            .summary = summary};
  }

  Fix& best_fix() { return diagnosis.suspects.front().fixes.front(); }
  report::Sources sources() const { return {{"lib.c", text}}; }

  /// Puts the words in every place that holds the user's text.
  void spread(const std::string& words) {
    Suspect& best = diagnosis.suspects.front();
    Explanation& why = *best.explanation;
    TestCase& failing = diagnosis.tests[1];
    diagnosis.groups = {{words}, {"other"}};
    diagnosis.notes = diagnosis.stale_files = why.sentences = {words};
    diagnosis.functions = {{.name = words, .probability = 1}};
    why.values = {{words, words}};
    why.execution = Execution{.test = words};
    why.behaviours.push_back({.state = words, .context = words});
    for (std::string* place :
         {&failing.name, &failing.message, &failing.failure->file, &best.function, &best.source,
          &why.chain[0].message, &why.chain[1].location.file, &best_fix().summary}) {
      *place = words;
    }
    std::string line = words;
    std::erase(line, '\n');
    best_fix().diff += "+" + line + "\n";
    text += line;
  }

  std::string text;
  Diagnosis diagnosis;
};

}  // namespace culprit::test
