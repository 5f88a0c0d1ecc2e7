#include "analysis/runner/build/cmake_presets.h"

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "analysis/runner/build/state_file.h"
#include "analysis/runner/process.h"
#include "analysis/support/machine.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

using Json = nlohmann::json;
using Variables = std::map<std::string, std::string>;

constexpr int deepest_inheritance = 20;

/// Call it only once CMake has accepted the files, which proves their form.
class TestPresets {
 public:
  explicit TestPresets(const fs::path& folder) {
    read(folder / "CMakeUserPresets.json");
    read(folder / "CMakePresets.json");
  }

  /// The first that uses a configure preset, with all that it inherits. Null if there is none.
  Json using_configure(const std::string& name) const {
    for (const Json& preset : presets_) {
      Json whole = resolve(preset, 0);
      if (!preset.value("hidden", false) && whole.value("configurePreset", "") == name) {
        return whole;
      }
    }
    return nullptr;
  }

 private:
  void read(const fs::path& file) {
    if (!seen_.insert(file.lexically_normal()).second) return;
    const Json json = Json::parse(read_if_present(file), nullptr, false, true);
    if (!json.is_object()) return;
    for (const Json& preset : json.value("testPresets", Json())) presets_.push_back(preset);
    for (const Json& path : json.value("include", Json())) {
      read(file.parent_path() / path.get<std::string>());
    }
  }

  Json resolve(const Json& preset, int depth) const {
    Json whole = preset;
    for (const Json& name : preset.value("inherits", Json())) {
      const auto is_named = [&](const Json& other) { return other.at("name") == name; };
      const auto parent = std::ranges::find_if(presets_, is_named);
      if (parent == presets_.end() || depth > deepest_inheritance) continue;
      Json inherited = resolve(*parent, depth + 1);
      inherited.merge_patch(whole);
      whole = inherited;
    }
    return whole;
  }

  std::set<fs::path> seen_;
  std::vector<Json> presets_;
};

std::string expand(std::string value, const fs::path& folder, const Variables& known) {
  value = replace_all(value, "${sourceDir}", folder.native());
  value = replace_all(replace_all(value, "${pathListSep}", ":"), "$penv{", "$env{");
  constexpr std::string_view opening = "$env{";
  for (std::size_t at = 0; (at = value.find(opening, at)) != value.npos;) {
    const std::size_t end = std::min(value.find('}', at), value.size());
    const std::string name = value.substr(at + opening.size(), end - at - opening.size());
    const std::string content =
        known.contains(name) ? known.at(name) : environment_variable(name.c_str());
    value.replace(at, end + 1 - at, content);
    at += content.size();
  }
  return value;
}

}  // namespace

std::string choose_preset(const fs::path& folder) {
  const bool has_presets =
      fs::exists(folder / "CMakePresets.json") || fs::exists(folder / "CMakeUserPresets.json");
  if (!has_presets || !find_program("cmake")) return {};
  const ProcessResult listing = run_process({{"cmake", "--list-presets"}, folder});
  if (!listing.succeeded()) return {};
  std::vector<std::string> names;
  for (const std::string& line : split(listing.output, "\n")) {
    if (line.starts_with("  \"")) names.push_back(split(line, "\"").at(1));
  }

  const TestPresets test_presets(folder);
  std::string best;
  int best_score = 0;
  for (const std::string& name : names) {
    const std::string text = lower(name);
    if (has_any(text, {"win", "msvc", "mac", "xcode", "android", "ios", "wasm", "emscripten",
                       "cross", "mingw"})) {
      continue;
    }
    const bool is_special = has_any(text, {"san", "cov", "tidy", "lint", "fuzz", "bench", "doc"});
    const int score = (test_presets.using_configure(name).is_null() ? 0 : 4) +
                      (text == "default" ? 3 : 0) +
                      (has_any(text, {"dev", "debug", "test"}) ? 2 : 0) +
                      (names.size() == 1 ? 1 : 0) - (is_special ? 6 : 0);
    if (score > best_score) std::tie(best, best_score) = std::tie(name, score);
  }
  return best;
}

Variables preset_environment(const fs::path& folder, const std::string& preset) {
  Variables variables;
  const ProcessResult listing = run_process({{"cmake", "--preset", preset, "-N"}, folder});
  if (!listing.succeeded()) return variables;
  bool in_section = false;
  for (const std::string& line : split(listing.output, "\n")) {
    if (!line.starts_with(' ')) in_section = has_any(line, {"environment variables"});
    const std::size_t equals = line.find("=\"");
    if (!in_section || equals == line.npos) continue;
    variables[std::string(trim(line.substr(0, equals)))] =
        line.substr(equals + 2, line.size() - equals - 3);
  }
  const Json tests = TestPresets(folder).using_configure(preset);
  if (!tests.contains("environment")) return variables;
  for (const auto& [name, value] : tests["environment"].items()) {
    if (value.is_string()) variables[name] = expand(value, folder, variables);
  }
  return variables;
}

}  // namespace culprit
