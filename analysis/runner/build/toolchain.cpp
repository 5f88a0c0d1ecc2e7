#include "analysis/runner/build/toolchain.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <unordered_map>

#include "analysis/runner/build/state_file.h"
#include "analysis/runner/build/user_files.h"
#include "analysis/support/hash.h"
#include "analysis/support/machine.h"
#include "analysis/support/mapped_file.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

fs::path library_folder() { return installation_root() / "lib/culprit"; }

fs::path wrapper_path(bool cxx) {
  return installation_root() / "bin" / (cxx ? "culprit-c++" : "culprit-cc");
}

void set_link(const fs::path& link, const fs::path& target) {
  std::error_code not_a_link;
  if (fs::read_symlink(link, not_a_link) == target) return;
  fs::remove(link);
  fs::create_symlink(target, link);
}

void write_script(const fs::path& path, const std::string& body) {
  if (fs::exists(path)) return;
  write_file(path, "#!/bin/sh\n" + body + "\n");
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add);
}

/// The usual names, and those under which this machine has compilers for itself.
std::set<std::string> compiler_names() {
  std::set<std::string> names = {"cc",    "c++",     "gcc",        "g++",
                                 "clang", "clang++", "culprit-cc", "culprit-c++"};
  for (const std::string& folder : split(environment_variable("PATH"), ":")) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
      if (names_compiler(entry.path().filename().native())) names.insert(entry.path().filename());
    }
  }
  return names;
}

}  // namespace

fs::path clang_path(bool cxx) { return fs::path(CULPRIT_LLVM_BIN) / (cxx ? "clang++" : "clang"); }
fs::path plugin_path() { return library_folder() / "libculprit_plugin.so"; }
fs::path runtime_path() { return library_folder() / "libculprit_runtime.so"; }

bool names_compiler(std::string_view name) {
  if (name.starts_with(CULPRIT_PROCESSOR "-") && has_any(name, {"-linux-gnu-"})) {
    name.remove_prefix(name.find("-gnu-") + std::string_view("-gnu-").size());
  }
  name = name.substr(0, name.find_last_not_of("-.0123456789") + 1);
  return is_any(name, {"cc", "c++", "gcc", "g++", "clang", "clang++"});
}

void Toolchain::install(const WrapperSettings& settings) const {
  if (!fs::exists(this->settings()) || !fs::is_symlink(bin() / "culprit-recipe")) {
    fs::create_directories(bin());
    for (const std::string& name : compiler_names()) {
      set_link(bin() / name, folder_ / (has_any(name, {"++"}) ? "cxx-wrapper" : "c-wrapper"));
    }
    set_link(bin() / "culprit-recipe", lib() / "culprit-recipe");
    // The wrappers drop --coverage, so there is nothing for these to read.
    for (const char* tool : {"gcov", "gcovr", "lcov", "genhtml"}) write_script(bin() / tool, ":");
    write_script(bin() / "strip", R"(case " $* " in *" -o"*) command -p strip "$@" ;; esac)");
  }
  set_link(folder_ / "c-wrapper", wrapper_path(false));
  set_link(folder_ / "cxx-wrapper", wrapper_path(true));
  set_link(lib(), library_folder());
  save_state(this->settings(), settings);
  fs::remove(rejection_mark());
}

std::uint64_t Toolchain::fingerprint() {
  if (!fs::exists(clang_path(false))) {
    throw Error(clang_path(false).string() + " is missing", "Install it: apt install clang-22");
  }
  for (const fs::path& part :
       {plugin_path(), runtime_path(), wrapper_path(false), wrapper_path(true)}) {
    if (!fs::exists(part)) throw Error(part.string() + " is missing", "Reinstall Culprit.");
  }
  // The runtime is left out: programs load the present one, which suits the present plugin.
  std::set<fs::path> parts = {plugin_path()};
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(library_folder() / "listeners", none)) {
    if (entry.is_regular_file()) parts.insert(entry.path());
  }
  std::uint64_t hash = content_hash(fmt::format(
      "{} {}", CULPRIT_VERSION, fs::last_write_time(clang_path(false)).time_since_epoch().count()));
  for (const fs::path& part : parts) hash = content_hash(MappedFile(part).bytes(), hash);
  return hash;
}

fs::path Toolchain::record_of(const std::string& output) const {
  return folder_ / "calls" / fmt::format("{:016x}", content_hash(output));
}

void Toolchain::forget_calls() const { fs::remove_all(folder_ / "calls"); }

std::vector<CompilerCall> Toolchain::calls() const {
  std::vector<CompilerCall> calls;
  std::error_code none;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / "calls", none)) {
    if (entry.path().has_extension()) continue;
    std::optional<CompilerCall> call = load_state<CompilerCall>(entry.path());
    if (call && !call->outputs.empty()) calls.push_back(std::move(*call));
  }
  return calls;
}

std::vector<fs::path> Toolchain::binaries() const {
  std::vector<fs::path> binaries;
  for (const CompilerCall& call : calls()) {
    if (call.links && call.finished && fs::is_regular_file(call.outputs[0])) {
      binaries.emplace_back(call.outputs[0]);
    }
  }
  std::ranges::sort(binaries);
  return binaries;
}

std::vector<fs::path> Toolchain::sources_of(const fs::path& output) const {
  const auto call_for = [&](const std::string& path) {
    return load_state<CompilerCall>(record_of(path)).value_or(CompilerCall{});
  };
  const CompilerCall link = call_for(output);
  std::vector<fs::path> sources(link.sources.begin(), link.sources.end());
  for (const std::string& object : link.objects) {
    std::ranges::copy(call_for(object).sources, std::back_inserter(sources));
  }
  return sources;
}

bool Toolchain::remove_stale_outputs(fs::file_time_type last_build) const {
  std::unordered_map<std::string, fs::file_time_type> times;
  const auto time_of = [&](const std::string& path) {
    const auto [known, is_new] = times.try_emplace(path);
    std::error_code missing;
    if (is_new) known->second = fs::last_write_time(path, missing);
    return known->second;  // The earliest time, for a temporary file that is gone.
  };
  const std::string root = load_state<WrapperSettings>(settings()).value_or(WrapperSettings{}).root;
  bool removed = false;
  const auto remove = [&](const std::string& output) {
    if (!within(output, root)) return;
    removed |= !fs::is_directory(output) && fs::remove(output);
    // Makefiles know libtool's outputs by the .lo and .la files above the .libs folder.
    const fs::path folder = fs::path(output).parent_path();
    const std::string name = fs::path(output).filename();
    if (folder.filename() != ".libs") return;
    for (const char* extension : {".lo", ".la", ""}) {
      std::error_code is_folder;
      fs::remove(folder.parent_path() / (name.substr(0, name.find('.')) + extension), is_folder);
    }
  };

  const std::vector<CompilerCall> all = calls();
  for (const CompilerCall& call : all) {
    for (const std::string& output : call.outputs) {
      const auto is_newer = [&](const std::string& in) {
        return time_of(in) > std::max(time_of(output), last_build);
      };
      if (!call.finished || std::ranges::any_of(call.sources, is_newer) ||
          std::ranges::any_of(call.headers, is_newer)) {
        remove(output);
      }
    }
  }
  // A Makefile may just as well leave out what a program is linked from.
  for (const CompilerCall& call : all) {
    if (removed && call.links && !call.objects.empty()) remove(call.outputs[0]);
  }
  return removed;
}

}  // namespace culprit
