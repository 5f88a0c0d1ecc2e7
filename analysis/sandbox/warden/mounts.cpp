#include "analysis/sandbox/warden/mounts.h"

#include <sched.h>
#include <sys/mount.h>

#include <ranges>

#include "analysis/support/descriptor.h"

namespace culprit::sandbox {
namespace {

constexpr unsigned most_files = 1 << 16;
/// The folder, and the warden's three files.
constexpr unsigned control_files = 4;

std::string memory_options(std::uint64_t bytes, unsigned files) {
  return "mode=700,size=" + std::to_string(bytes) + ",nr_inodes=" + std::to_string(files);
}

std::string new_folder(const std::string& name) {
  const fs::path path = fs::path(scratch_inside) / name;
  fs::create_directory(path);
  return path;
}

}  // namespace

Mounts::Mounts(Layout layout) : layout_(std::move(layout)) {
  if (unshare(CLONE_NEWNS) != 0) throw_system_error("cannot make a mount namespace");
  const std::uint64_t bytes = layout_.limits.disk_bytes + board_size + sizeof(CulpritTrial);
  attach("control", control_inside, "tmpfs", memory_options(bytes, control_files));
  mounted_.clear();
  prepare("");
}

void Mounts::attach(const std::string& source, const std::string& path, const char* type,
                    const std::string& options) {
  fs::create_directories(path);
  const unsigned long flags = type == nullptr ? MS_BIND | MS_REC : MS_NOSUID | MS_NODEV;
  if (mount(source.c_str(), path.c_str(), type, flags, options.c_str()) != 0) {
    throw_system_error("cannot mount " + source + " on " + path);
  }
  mounted_.push_back(path);
}

void Mounts::prepare(const std::string& layer) {
  struct statfs now{};
  if (!mounted_.empty() && layer == layer_ && statfs(scratch_inside, &now) == 0 &&
      now.f_ffree == when_clean_.f_ffree && now.f_bfree == when_clean_.f_bfree) {
    return;
  }
  for (const std::string& path : mounted_ | std::views::reverse) umount2(path.c_str(), MNT_DETACH);
  mounted_.clear();
  layer_ = layer;

  attach("scratch", scratch_inside, "tmpfs", memory_options(layout_.limits.disk_bytes, most_files));
  for (const std::string& path : layout_.empty_folders) {
    attach(new_folder(std::to_string(mounted_.size())), path, nullptr);
  }
  for (const View& view : layout_.views) attach(view.source, view.path, nullptr);
  const std::string above = layer.empty() ? "" : std::string(layers_inside) + "/" + layer + ":";
  const std::string& first = layout_.project_paths.front();
  attach("project", first, "overlay",
         "userxattr,lowerdir=" + above + project_inside + ",upperdir=" + new_folder("written") +
             ",workdir=" + new_folder("work"));
  for (const std::string& path : layout_.project_paths | std::views::drop(1)) {
    attach(first, path, nullptr);
  }
  statfs(scratch_inside, &when_clean_);
}

}  // namespace culprit::sandbox
