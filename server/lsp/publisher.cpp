#include "server/lsp/publisher.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/support/text.h"
#include "server/lsp/features.h"
#include "server/lsp/wording.h"
#include "server/report/wording.h"

namespace culprit::lsp {
namespace {

namespace method = protocol::method;

protocol::Suspect listed_suspect(const View& view, const Mark& mark) {
  std::vector<protocol::Fix> fixes;
  for (const Fix* fix : view.fixes(mark)) {
    fixes.push_back({id_of(*fix), printable(report::shortened(fix->summary)),
                     report::standing(mark.diagnosis, *fix), fix->verified});
  }
  return {.rank = mark.rank,
          .probability = mark.suspect.probability,
          .percentage = percent(mark.suspect.probability),
          .heat = std::string(to_string(mark.heat())),
          .location = mark.location,
          .tested_line = mark.suspect.line(),
          .function = printable(mark.suspect.function),
          .source = printable(mark.suspect.source),
          .reason = reason(mark.suspect),
          .values = values_line(mark.suspect),
          .remark = remark(mark.suspect),
          .evidence = report::evidence(mark.suspect),
          .chain = view.chain(mark.suspect),
          .fixes = std::move(fixes)};
}

std::vector<protocol::SuspectFunction> listed_functions(const View& view) {
  std::vector<protocol::SuspectFunction> functions;
  const std::size_t likeliest = report::likeliest_functions(view.snapshot.diagnosis()).size();
  std::vector<const Mark*> unplaced;
  unplaced.reserve(view.marks.size());
  for (const Mark& mark : view.marks) unplaced.push_back(&mark);
  for (const FunctionSummary& function : view.snapshot.diagnosis().functions) {
    std::vector<std::uint32_t> ranks;
    std::erase_if(unplaced, [&](const Mark* mark) {
      const bool inside = mark->suspect.function == function.name &&
                          mark->suspect.location.file == function.location.file;
      if (inside) ranks.push_back(mark->rank);
      return inside;
    });
    const bool likely = functions.size() < likeliest;
    if (ranks.empty() && !likely) continue;
    functions.push_back({printable(function.name), percent(function.probability),
                         view.locate(function.location), ranks});
  }
  return functions;
}

protocol::SuspectsParams suspects_of(const Folder& folder, Session& session) {
  protocol::SuspectsParams list = {.root = folder.uri()};
  if (!folder.snapshot()) return list;
  const View view(*folder.snapshot(), session);
  for (const Mark& mark : view.marks) list.suspects.push_back(listed_suspect(view, mark));
  list.functions = listed_functions(view);
  if (!view.edited_ranks.empty()) {
    list.notes.push_back(fmt::format("Edited since the run: suspect {}. Run the tests again.",
                                     fmt::join(view.edited_ranks, ", ")));
  }
  if (!std::ranges::all_of(list.suspects,
                           [](const auto& listed) { return listed.fixes.empty(); })) {
    list.notes.emplace_back(report::not_proof);
  }
  for (const std::string& note : view.snapshot.diagnosis().notes) {
    list.notes.push_back(printable(note));
  }
  return list;
}

protocol::TestsParams tests_of(const Folder& folder, Session& session) {
  protocol::TestsParams list = {.root = folder.uri()};
  if (!folder.snapshot()) return list;
  const View view(*folder.snapshot(), session);
  for (const TestCase& test : view.snapshot.diagnosis().tests) {
    list.tests.push_back({test.name, std::string(to_string(test.verdict)), test.message,
                          view.locate(test.definition), view.locate(test.failure)});
  }
  return list;
}

}  // namespace

template <class Params>
void Publisher::update(protocol::Notification<Params> method, const Params& params, bool force) {
  const std::string text = protocol::to_wire(params);
  if (std::exchange(sent_[{params.root, method.name}], text) != text || force) {
    session_.client.send(method, params);
  }
}

void Publisher::publish_all() {
  std::erase_if(sent_, [&](const auto& entry) {
    return std::ranges::count(folders_, entry.first.first, &Folder::uri) == 0;
  });
  publish_marks();
  publish_tests();
  if (session_.capabilities.extensions) {
    for (const auto& folder : folders_) update(method::status, folder->status());
  }
  if (session_.capabilities.code_lens_refresh) session_.client.send(method::refresh_code_lens, {});
  if (session_.capabilities.inlay_hint_refresh) {
    session_.client.send(method::refresh_inlay_hints, {});
  }
}

void Publisher::publish_soon(const std::string& edited_uri) {
  if (edited_.empty()) session_.loop.post([this] { publish_marks(); });
  edited_.insert(edited_uri);
}

void Publisher::publish_tests() {
  if (!session_.capabilities.extensions) return;
  std::map<std::string, std::vector<protocol::Test>> sent;
  for (const auto& folder : folders_) {
    protocol::TestsParams list = tests_of(*folder, session_);
    const auto before = sent_tests_.find(list.root);
    if (before == sent_tests_.end() || before->second != list.tests) {
      session_.client.send(method::tests, list);
    }
    sent[list.root] = std::move(list.tests);
  }
  sent_tests_ = std::move(sent);
}

/// An edited document's marks are sent even if they stand still: the client has moved its own.
void Publisher::publish_marks() {
  if (session_.client.was_shut_down()) return;
  publish_diagnostics();
  for (const auto& folder : folders_) {
    if (!session_.capabilities.extensions) break;
    const protocol::SuspectsParams list = suspects_of(*folder, session_);
    update(method::suspects, list, std::ranges::any_of(list.suspects, [&](const auto& suspect) {
             return edited_.contains(suspect.location.uri);
           }));
  }
  edited_.clear();
}

void Publisher::publish_diagnostics() {
  DiagnosticsByUri diagnostics;
  for (const auto& folder : folders_) {
    if (folder->snapshot()) add_diagnostics(View(*folder->snapshot(), session_), diagnostics);
  }
  // These go first, since the client may take two spellings of a URI for one.
  std::erase_if(sent_diagnostics_, [&](const auto& entry) {
    const std::string& uri = entry.first;
    if (diagnostics.contains(uri)) return false;
    session_.client.send(method::publish_diagnostics,
                         {uri, session_.documents.version_of(uri), {}});
    return true;
  });
  for (auto& [uri, list] : diagnostics) {
    const protocol::PublishDiagnosticsParams params = {uri, session_.documents.version_of(uri),
                                                       std::move(list)};
    const std::string text = protocol::to_wire(params);
    if (std::exchange(sent_diagnostics_[uri], text) != text || edited_.contains(uri)) {
      session_.client.send(method::publish_diagnostics, params);
    }
  }
}

}  // namespace culprit::lsp
