// How long an editor waits for the daemon: lsp_benchmark DIR, for a project in which a test fails.
// It prints what a run shows, then the times, and exits with 1 if one misses its target.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "analysis/support/error.h"
#include "protocol/uri.h"
#include "tests/lsp/client/client.h"

namespace culprit::test {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int starts = 20;
constexpr int repeats = 5;
constexpr std::size_t requests = 300;
constexpr std::chrono::milliseconds pause_between_requests{3};

double milliseconds(const std::function<void()>& work) {
  const Clock::time_point start = Clock::now();
  work();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

std::string text(const json& value) { return value; }

fs::path file_of(const json& location) { return *protocol::to_path(text(location["uri"])); }

json hover_params(const json& location) {
  json params = document(file_of(location));
  params["position"] = location["range"]["start"];
  return params;
}

/// Returns the best suspect's location.
json show_run(const fs::path& folder) {
  LspClient editor;
  editor.initialize(initialize_params({folder}));
  json result;
  const double time = milliseconds([&] { result = editor.execute("culprit.run"); });
  fmt::print("culprit.run: {} ({:.1f} s)\n\n", text(result["message"]), time / 1000);
  const json suspects = editor.received["culprit/suspects"].back()["suspects"];
  if (suspects.empty()) throw Error("there is no suspect, so there is nothing to measure");

  const auto line = [](const json& item) { return item["range"]["start"]["line"].get<int>() + 1; };
  for (const auto& [uri, diagnostics] : editor.diagnostics) {
    const std::string file = protocol::to_path(uri)->lexically_relative(folder);
    for (const json& mark : diagnostics) {
      fmt::print("{}:{}: {}\n", file, line(mark), text(mark["message"]));
    }
  }
  const json& best = suspects[0]["location"];
  fmt::print("\nLenses in {}:\n", file_of(best).filename().string());
  for (const json& lens : editor.request("textDocument/codeLens", document(file_of(best)))) {
    fmt::print("{:>6}  {}\n", line(lens), text(lens["command"]["title"]));
  }
  const json hover = editor.request("textDocument/hover", hover_params(best));
  fmt::print("\nHover on line {}:\n{}\n\n", line(best), text(hover["contents"]["value"]));
  return best;
}

void open_until_marked(LspClient& editor, const fs::path& folder, const json& best) {
  editor.initialize(initialize_params({folder}));
  editor.open(file_of(best), read_file(file_of(best)));
  editor.wait_until([&] { return editor.diagnostics.contains(text(best["uri"])); });
}

bool report(const char* name, std::vector<double> times, double target) {
  std::ranges::sort(times);
  const double p99 = times[times.size() * 99 / 100];
  fmt::print("{:<26}{:>8}{:>9.2f}{:>9.2f}{:>9.2f}{:>8}{}\n", name, times.size(),
             times[times.size() / 2], p99, times.back(), target, p99 < target ? "" : "  missed");
  return p99 < target;
}

bool measure_starts(const fs::path& folder, const json& best) {
  std::vector<double> times;
  for (int round = 0; round < starts; ++round) {
    std::optional<LspClient> editor;
    times.push_back(milliseconds([&] { open_until_marked(editor.emplace(), folder, best); }));
  }
  return report("start to stored marks", times, 300);
}

/// The first answer of a new server, and the median of later ones.
void measure_each_request(const fs::path& folder, const json& best) {
  LspClient editor;
  open_until_marked(editor, folder, best);
  const json target = {{"uri", best["uri"]},
                       {"testedLine", best["range"]["start"]["line"].get<int>() + 1}};
  json place = hover_params(best);
  place["range"] = best["range"];
  place["context"] = {{"diagnostics", json::array()}};
  const auto measure = [](const std::string& name, const std::function<void()>& work) {
    std::vector<double> times(repeats);
    for (double& time : times) time = milliseconds(work);
    const double first = times[0];
    std::ranges::sort(times);
    fmt::print("{:<34}{:>9.2f}{:>9.2f}\n", name, first, times[repeats / 2]);
  };
  const auto rank_again = [&](const char* command) {
    const std::vector<json>& rankings = editor.received["culprit/suspects"];
    const std::size_t before = rankings.size();
    editor.execute(command, target);
    editor.wait_until([&] { return rankings.size() > before; });
  };

  fmt::print("{:<34}{:>9}{:>9}\n", "Milliseconds", "first", "median");
  for (const std::string name : {"hover", "codeLens", "inlayHint", "codeAction"}) {
    measure(name, [&] { editor.request("textDocument/" + name, place); });
  }
  for (const char* name : {"culprit/locate", "culprit/debugCommand", "culprit/graph"}) {
    measure(name, [&] { editor.request(name, target); });
  }
  measure("culprit.explain", [&] { editor.execute("culprit.explain", target); });
  measure("culprit.dismiss, culprit.restore", [&] {
    rank_again("culprit.dismiss");
    rank_again("culprit.restore");
  });
  int version = 1;
  measure("didChange, to moved marks", [&] {
    json change = document(file_of(best));
    change["textDocument"]["version"] = ++version;
    const json top = {{"line", 0}, {"character", 0}};
    change["contentChanges"] = {{{"range", {{"start", top}, {"end", top}}}, {"text", "\n"}}};
    editor.notify("textDocument/didChange", change);
    editor.settle();
  });
  fmt::print("\n");
}

/// A sample counts only if a run was under way, and the ranking loaded, from its start to its end.
bool measure_requests(const fs::path& folder, const json& best) {
  LspClient editor;
  open_until_marked(editor, folder, best);
  const std::vector<json>& statuses = editor.received["culprit/status"];
  const auto running = [&] { return !statuses.empty() && statuses.back()["state"] == "running"; };
  const std::map<std::string, json> questions = {{"hover", hover_params(best)},
                                                 {"codeLens", document(file_of(best))}};
  std::map<std::string, std::vector<double>> times;
  while (times["hover"].size() < requests) {
    const int run = editor.send_command("culprit.run");
    editor.wait_until(running);
    while (running()) {
      for (const auto& [name, params] : questions) {
        json answer;
        const double time =
            milliseconds([&] { answer = editor.request("textDocument/" + name, params); });
        if (running() && !answer.empty()) times[name].push_back(time);
        std::this_thread::sleep_for(pause_between_requests);
      }
    }
    if (editor.await(run).contains("error")) throw Error("a run failed");
  }
  const bool hover_is_quick = report("hover during a run", times["hover"], 10);
  return report("lenses during a run", times["codeLens"], 10) && hover_is_quick;
}

}  // namespace
}  // namespace culprit::test

int main(int count, char** words) try {
  using namespace culprit::test;
  if (count != 2) throw culprit::Error("usage: lsp_benchmark DIR");
  const std::filesystem::path folder = std::filesystem::canonical(words[1]);
  const json best = show_run(folder);
  measure_each_request(folder, best);
  fmt::print("{:<26}{:>8}{:>9}{:>9}{:>9}{:>8}\n", "Milliseconds", "samples", "median", "p99", "max",
             "target");
  const bool starts_quickly = measure_starts(folder, best);
  return measure_requests(folder, best) && starts_quickly ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
