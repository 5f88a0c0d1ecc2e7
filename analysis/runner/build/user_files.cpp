#include "analysis/runner/build/user_files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "analysis/program/role.h"
#include "analysis/support/error.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

std::string start_of(const fs::path& file) {
  std::string bytes(256, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(bytes.data(), std::ssize(bytes));
  bytes.resize(stream.gcount());
  return bytes;
}

/// Writing one into the project must not make every test run again.
bool is_report_or_bundle(std::string_view path) {
  return is_any(path, {"culprit.html", "culprit.json", "culprit.md", "culprit.sarif"}) ||
         (path.ends_with(".culprit") && !has_any(path, {"/"}));
}

bool is_litter(std::string_view name) {
  return is_any(name,
                {".git", ".hg", ".svn", ".jj", ".cache", ".ccls-cache", ".idea", ".vs",
                 "CMakeFiles", "CMakeCache.txt", "config.status", "config.log", "autom4te.cache",
                 ".deps", ".libs", ".ninja_log", ".ninja_deps", "__pycache__", ".DS_Store"}) ||
         name.starts_with(".#") ||
         (name.starts_with('.') && ends_with_any(name, {".swp", ".swo"})) ||
         ends_with_any(name, {".gch", ".pch", ".gcda", ".gcno"});
}

class Lister {
 public:
  Lister(const Project& project, const std::vector<std::string>& exclude)
      : project_(project), exclude_(exclude) {}

  std::vector<UserFile> list() && {
    add_content("", project_.root);
    std::set<std::string> sources;
    for (const UserFile& file : files_) {
      if (is_c_or_cpp(file.path)) sources.insert(stem_of(file.path));
    }
    std::erase_if(files_, [&](const UserFile& file) { return is_built_from(file, sources); });
    return std::move(files_);
  }

 private:
  static std::string stem_of(const std::string& path) {
    const std::string name = path.substr(path.rfind('/') + 1);
    return name.substr(0, name.find('.'));
  }

  bool is_built_from(const UserFile& file, const std::set<std::string>& sources) const {
    if (file.kind != UserFile::Kind::file) return false;
    const fs::path path = project_.root / file.path;
    if (ends_with_any(file.path, {".lo", ".la"})) return has_any(start_of(path), {"libtool"});
    if (file.path.ends_with(".d")) return has_any(start_of(path), {".o:", ".o :", ".d:"});
    const bool may_be_program = (file.status.st_mode & S_IXUSR) != 0 && !path.has_extension();
    return (may_be_program || ends_with_any(file.path, {".o", ".obj"})) &&
           sources.contains(stem_of(file.path)) && is_compiled(path);
  }

  /// `real` is the folder's canonical path.
  void add_content(const std::string& prefix, const fs::path& real) {
    constexpr std::size_t most_files = 500'000;
    if (files_.size() > most_files) {
      throw Error(fmt::format("{} holds more than {} files", project_.root.string(), most_files),
                  "Run Culprit on the project's own folder, or list what the build does not need "
                  "as `exclude` in culprit.toml.");
    }
    open_folders_.push_back(real);
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(real, unreadable)) {
      const std::string name = entry.path().filename();
      const std::string path = prefix + name;
      const auto matches = [&](const std::string& glob) { return path_matches(glob, path); };
      if (is_litter(name) || is_report_or_bundle(path) || std::ranges::any_of(exclude_, matches))
        continue;
      if (!entry.is_symlink(unreadable)) {
        add(path, entry.path());
      } else if (!name.starts_with("bazel-")) {
        add_link(path, entry.path());
      }
    }
    open_folders_.pop_back();
  }

  void add(const std::string& path, const fs::path& real) {
    UserFile file = {.path = path};
    if (stat(real.c_str(), &file.status) != 0) return;
    if (S_ISREG(file.status.st_mode) && access(real.c_str(), R_OK) == 0) files_.push_back(file);
    const bool is_state = real == project_.state.parent_path() || real == project_.state;
    if (!S_ISDIR(file.status.st_mode) || is_state || is_build_folder(real)) return;
    file.kind = UserFile::Kind::folder;
    files_.push_back(file);
    add_content(path + "/", real);
  }

  void add_link(const std::string& path, const fs::path& link) {
    std::error_code error;
    const fs::path written = fs::read_symlink(link, error);
    const fs::path target = fs::weakly_canonical(link.parent_path() / written, error);
    UserFile file = {.path = path, .kind = UserFile::Kind::link, .link_target = target};
    const auto encloses = [&](const fs::path& open) { return within(open, target).has_value(); };
    if (error) {
      file.link_target = written;  // A loop.
    } else if (const auto inside = within(target, project_.root)) {
      file.link_target =
          (project_.root / *inside).lexically_relative((project_.root / path).parent_path());
    } else if (fs::exists(target, error) && !std::ranges::any_of(open_folders_, encloses) &&
               !starts_with_any(target.native() + "/",
                                {"/usr/", "/etc/", "/dev/", "/proc/", "/sys/", "/nix/"})) {
      return add(path, target);
    }
    files_.push_back(file);
  }

  const Project& project_;
  const std::vector<std::string>& exclude_;
  std::vector<fs::path> open_folders_;
  std::vector<UserFile> files_;
};

}  // namespace

bool is_build_folder(const fs::path& folder) {
  const auto holds = [&](const char* name) { return access((folder / name).c_str(), F_OK) == 0; };
  return (holds("CMakeCache.txt") && !holds("CMakeLists.txt")) ||
         (holds("config.status") && !holds("configure")) || holds("meson-private");
}

std::vector<UserFile> list_user_files(const Project& project,
                                      const std::vector<std::string>& exclude) {
  return Lister(project, exclude).list();
}

bool is_compiled(const fs::path& file) {
  return starts_with_any(start_of(file), {"\177ELF", "!<arch>\n", "!<thin>\n", "BC\xC0\xDE"});
}

std::optional<fs::path> within(const fs::path& path, const fs::path& folder) {
  fs::path relative = path.lexically_normal().lexically_relative(folder);
  if (relative.empty() || *relative.begin() == "..") return std::nullopt;
  return relative == "." ? fs::path() : relative;
}

}  // namespace culprit
