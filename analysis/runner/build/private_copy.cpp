#include "analysis/runner/build/private_copy.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <unordered_map>
#include <utility>

#include "analysis/runner/build/state_file.h"
#include "analysis/support/hash.h"
#include "analysis/support/mapped_file.h"
#include "analysis/support/trees.h"

namespace culprit {
namespace {

/// The coarsest clock of a file system. An edit within it may leave a file's status as it was.
constexpr std::time_t clock_seconds = 2;

/// Compiled files get this time, so that make replaces those that it has a rule for.
constexpr timespec long_ago = {.tv_sec = 1000, .tv_nsec = 0};

/// The change time gives away edits that restore the size and the modification time.
std::uint64_t stamp_of(const struct stat& status) {
  const std::array<std::int64_t, 6> parts = {
      status.st_size,        static_cast<std::int64_t>(status.st_ino),
      status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
      status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
  return content_hash({reinterpret_cast<const char*>(parts.data()), sizeof parts});
}

/// Zero for anything but a regular file.
std::uint64_t stamp_of(const fs::path& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? stamp_of(status) : 0;
}

/// Only large files are mapped, since an editor that shortens a mapped file kills its reader.
std::uint64_t hash_of(const fs::path& file) {
  constexpr std::uintmax_t large = 16 << 20;
  return fs::file_size(file) < large ? content_hash(read_file(file))
                                     : content_hash(MappedFile(file).bytes());
}

void require_room(const std::vector<UserFile>& files, const fs::path& copy) {
  std::uintmax_t bytes = 0;
  for (const UserFile& file : files) bytes += file.status.st_size;
  if (files.empty() || bytes <= fs::space(copy).available) return;
  const auto largest =
      std::ranges::max_element(files, {}, [](const UserFile& file) { return file.status.st_size; });
  throw Error(fmt::format("a copy of the project needs {} MiB, and {} has less room", bytes >> 20,
                          copy.string()),
              fmt::format("List large files such as {} as `exclude` in culprit.toml, or set "
                          "CULPRIT_STATE to a folder on another disk.",
                          largest->path));
}

}  // namespace

PrivateCopy::PrivateCopy(Project project, std::vector<std::string> exclude, const Monitor& monitor)
    : project_(std::move(project)), exclude_(std::move(exclude)), monitor_(monitor) {
  std::optional<Manifest> saved = load_state<Manifest>(manifest_path());
  if (saved && fs::exists(project_.copy())) {
    manifest_ = std::move(*saved);
  } else {
    discard();
  }
}

void PrivateCopy::discard() {
  fs::remove(manifest_path());
  remove_tree(project_.copy());
  manifest_ = {};
  fresh_ = true;
}

void PrivateCopy::remove_leftovers() {
  if (manifest_.after_build.empty()) return;
  std::size_t found = 0;
  walk_tree(project_.copy(), [&](const std::string& path) {
    const bool known = std::ranges::binary_search(manifest_.after_build, path);
    if (!known) remove_tree(project_.copy() / path);
    found += known;
    return known;
  });
  if (found != manifest_.after_build.size()) manifest_.changes.built = false;
  manifest_.after_build.clear();
}

PrivateCopy::Entry PrivateCopy::update_file(const UserFile& file, const Entry* known) {
  const fs::path original = project_.root / file.path;
  const fs::path copy = project_.copy() / file.path;
  const bool settled = file.status.st_ctim.tv_sec + clock_seconds < std::time(nullptr);
  Entry entry = known != nullptr ? *known : Entry{.path = file.path};
  const std::uint64_t stamp = stamp_of(file.status);
  entry.user_stamp = settled ? stamp : 0;
  const auto mode = static_cast<fs::perms>(file.status.st_mode) & fs::perms::all;

  if (known != nullptr) {
    if (known->compiled && known->rebuilt) return entry;
    const bool same_original = stamp == known->user_stamp || hash_of(original) == known->hash;
    const std::uint64_t copy_stamp = stamp_of(copy);
    if (same_original && copy_stamp != 0 &&
        (copy_stamp == known->copy_stamp || hash_of(copy) == known->hash)) {
      const bool touched = stamp != known->user_stamp || copy_stamp != known->copy_stamp;
      if (touched && fs::status(copy).permissions() != mode) {
        fs::permissions(copy, mode);
        manifest_.changes.built = false;
      }
      entry.copy_stamp = touched ? stamp_of(copy) : copy_stamp;
      return entry;
    }
  }

  remove_tree(copy);
  fs::copy_file(original, copy);
  entry.hash = hash_of(copy);
  entry.compiled = is_compiled(copy);
  entry.rebuilt = false;
  // A first copy keeps the order of times, or Autotools would make its own files anew.
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  if (fresh_ && file.status.st_mtim.tv_sec < time.tv_sec) time = file.status.st_mtim;
  time.tv_sec = std::max(time.tv_sec, long_ago.tv_sec + 1);
  if (entry.compiled && known == nullptr) time = long_ago;
  utimensat(AT_FDCWD, copy.c_str(), std::array{time, time}.data(), 0);
  entry.copy_stamp = stamp_of(copy);
  if (!fresh_) {
    (known != nullptr ? manifest_.changes.edited : manifest_.changes.added).push_back(file.path);
  }
  return entry;
}

PrivateCopy::Entry PrivateCopy::update_other(const UserFile& file, const Entry* known) {
  const fs::path copy = project_.copy() / file.path;
  Entry entry = {.path = file.path, .kind = file.kind, .hash = content_hash(file.link_target)};
  std::error_code not_a_link;
  if (file.kind == UserFile::Kind::folder) {
    if (fs::is_directory(fs::symlink_status(copy))) return entry;
    remove_tree(copy);
    fs::create_directory(copy);
    return entry;
  }
  if (fs::read_symlink(copy, not_a_link) == file.link_target) return entry;
  remove_tree(copy);
  fs::create_symlink(file.link_target, copy);
  if (fresh_) return entry;
  manifest_.changes.added.push_back(file.path);
  if (known == nullptr || known->hash == entry.hash || !fs::exists(copy, not_a_link)) return entry;

  // Builds see only the times of what a link leads to, and those may be old.
  const fs::path target = fs::canonical(copy);
  if (!within(target, project_.copy())) return entry;
  const auto touch = [](const fs::path& path) {
    return utimensat(AT_FDCWD, path.c_str(), nullptr, AT_SYMLINK_NOFOLLOW) == 0;
  };
  touch(target);
  if (fs::is_directory(target)) {
    walk_tree(target, [&](const std::string& path) { return touch(target / path); });
  }
  return entry;
}

void PrivateCopy::update() {
  fs::create_directories(project_.copy());
  remove_leftovers();
  const std::vector<UserFile> files = list_user_files(project_, exclude_);
  if (fresh_) require_room(files, project_.copy());

  std::unordered_map<std::string_view, UserFile::Kind> present;
  for (const UserFile& file : files) present.emplace(file.path, file.kind);
  std::unordered_map<std::string_view, const Entry*> known;
  for (const Entry& entry : manifest_.entries) {
    const auto now = present.find(entry.path);
    if (now != present.end() && now->second == entry.kind) {
      known.emplace(entry.path, &entry);
      continue;
    }
    // A test may have put a link in a folder's place, so nothing is removed through one.
    const fs::path copy = project_.copy() / entry.path;
    std::error_code gone;
    if (fs::canonical(copy.parent_path(), gone) == copy.parent_path()) remove_tree(copy);
    manifest_.changes.removed.push_back(entry.path);
  }

  std::vector<Entry> entries;
  layout_ = 0;  // A sum, since folders list their content in any order.
  for (const UserFile& file : files) {
    monitor_.throw_if_cancelled();
    if (entries.size() % 512 == 511) {
      monitor_.progress({"Copying", entries.size(), files.size(), ""});
    }
    const auto found = known.find(file.path);
    const Entry* before = found == known.end() ? nullptr : found->second;
    try {
      entries.push_back(file.kind == UserFile::Kind::file ? update_file(file, before)
                                                          : update_other(file, before));
      if (file.kind != UserFile::Kind::file || (file.status.st_mode & S_IXUSR) != 0) {
        layout_ += entries.back().compiled ? 0 : content_hash(file.path + "\n" + file.link_target);
      }
    } catch (const std::runtime_error&) {
      if (fs::exists(project_.root / file.path)) throw;
      remove_tree(project_.copy() / file.path);  // An editor's file that has come and gone.
    }
  }
  manifest_.entries = std::move(entries);

  // Until accept_build, the saved state must not vouch for the build.
  const bool built = std::exchange(manifest_.changes.built, false);
  save_state(manifest_path(), manifest_);
  manifest_.changes.built = built;
}

void PrivateCopy::accept_build() {
  for (Entry& entry : manifest_.entries) {
    if (entry.kind != UserFile::Kind::file) continue;
    const fs::path copy = project_.copy() / entry.path;
    const std::uint64_t stamp = stamp_of(copy);
    if (stamp == entry.copy_stamp) continue;
    entry.copy_stamp = stamp;
    entry.rebuilt = stamp == 0 || hash_of(copy) != entry.hash;
  }
  manifest_.after_build.clear();
  walk_tree(project_.copy(), [&](const std::string& path) {
    manifest_.after_build.push_back(path);
    return true;
  });
  std::ranges::sort(manifest_.after_build);
  manifest_.changes = {.built = true};
  save_state(manifest_path(), manifest_);
}

std::map<std::string, std::uint64_t> PrivateCopy::hashes() const {
  std::map<std::string, std::uint64_t> hashes;
  for (const Entry& entry : manifest_.entries) {
    const bool is_users = entry.kind == UserFile::Kind::file && !(entry.compiled && entry.rebuilt);
    if (is_users) hashes.emplace(entry.path, entry.hash);
  }
  return hashes;
}

}  // namespace culprit
