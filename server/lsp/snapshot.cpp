#include "server/lsp/snapshot.h"

#include <algorithm>
#include <utility>

#include "analysis/pipeline/pipeline.h"
#include "protocol/uri.h"
#include "server/report/wording.h"

namespace culprit::lsp {
namespace {

/// Nobody can know how an editor would save other characters in a file that is not UTF-8.
bool is_for_editors(const Fix& fix, const TestedText& tested) {
  return fix.file_hash == tested.hash && std::ranges::all_of(fix.edits, [&](const Edit& edit) {
           return tested.is_utf8 || std::ranges::all_of(edit.text, is_ascii);
         });
}

std::vector<PlacedEdit> placed_edits(const Fix& fix, std::string_view bytes) {
  const auto position = [&](std::uint32_t offset) {
    const protocol::Position at = to_position(bytes, offset, protocol::Encoding::utf8);
    return Position{at.line + 1, at.character + 1};
  };
  std::vector<PlacedEdit> edits;
  edits.reserve(fix.edits.size());
  for (const auto& [offset, length, text] : fix.edits) {
    edits.push_back({{position(offset), position(offset + length)}, text});
  }
  return edits;
}

}  // namespace

Snapshot::Snapshot(Diagnosis diagnosis, const report::Sources& texts, const fs::path& folder)
    : diagnosis_(std::move(diagnosis)) {
  for (const auto& [name, bytes] : texts) {
    auto text = std::make_shared<const TestedText>(bytes);
    // Another process may have stored a later run since the diagnosis was read.
    const auto tested = diagnosis_.sources.find(name);
    if (tested != diagnosis_.sources.end() && tested->second != text->hash) continue;
    const TestedFile& file = files_[name] = {.path = real_path(folder / name),
                                             .uri = protocol::to_uri(folder / name),
                                             .text = std::move(text)};
    names_.emplace(file.path, name);
  }
  for (const FunctionSummary& function : diagnosis_.functions) {
    const auto file = files_.find(function.location.file);
    if (file != files_.end()) file->second.functions.push_back(&function);
  }
  for (const Fix* fix : report::all_fixes(diagnosis_)) {
    const auto file = files_.find(fix->file);
    if (file == files_.end() || !is_for_editors(*fix, *file->second.text)) continue;
    file->second.fixes[fix] = placed_edits(*fix, texts.at(fix->file));
  }
  for (const TestCase& test : diagnosis_.tests) {
    if (!is_failure(test.verdict)) continue;
    ++failing_;
    const auto file = test.definition ? files_.find(test.definition->file) : files_.end();
    if (file != files_.end()) file->second.failing_tests.push_back(&test);
  }
}

std::string Snapshot::summary() const { return report::verdicts(diagnosis_); }

const TestedFile* Snapshot::file_named(const std::string& name) const {
  const auto file = files_.find(name);
  return file == files_.end() ? nullptr : &file->second;
}

const std::string* Snapshot::name_of(const fs::path& real_path) const {
  const auto name = names_.find(real_path);
  return name == names_.end() ? nullptr : &name->second;
}

std::shared_ptr<const Snapshot> snapshot_of(Diagnosis diagnosis, const Project& project,
                                            const fs::path& folder) {
  return std::make_shared<const Snapshot>(std::move(diagnosis), tested_sources(project), folder);
}

std::shared_ptr<const Snapshot> snapshot_of_verdicts(const std::vector<TestCase>& tests,
                                                     const Project& project,
                                                     const fs::path& folder) {
  report::Sources texts;
  for (const TestCase& test : tests) {
    for (const std::optional<SourceLine>& line : {test.definition, test.failure}) {
      if (!line || texts.contains(line->file)) continue;
      const fs::path copy = project.copy() / line->file;
      if (std::error_code missing; fs::is_regular_file(copy, missing)) {
        texts[line->file] = read_file(copy);
      }
    }
  }
  return std::make_shared<const Snapshot>(Diagnosis{.tests = tests}, texts, folder);
}

fs::path real_path(const fs::path& path) {
  std::error_code unreachable;
  fs::path real = fs::weakly_canonical(path, unreachable);
  return unreachable ? path : real;
}

}  // namespace culprit::lsp
