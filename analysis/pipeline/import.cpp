// Merges bundles into the store, once they prove to be of this checkout's sources.
#include <cerrno>
#include <cstring>
#include <fstream>

#include "analysis/pipeline/checkout.h"
#include "analysis/pipeline/exchange.h"
#include "analysis/pipeline/merging.h"
#include "analysis/runner/build/user_files.h"
#include "analysis/store/bundle.h"
#include "analysis/store/merge.h"

namespace culprit {
namespace {

/// Reads no further than it must to refuse the file, which may be a pipe.
std::string read_bundle_file(const fs::path& path, const Monitor& monitor) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error(std::strerror(errno));
  if (fs::is_directory(path)) throw Error("it is a folder", "Name the bundles in it.");
  if (fs::is_regular_file(path)) {
    bundle_limits::require_at_most(fs::file_size(path), bundle_limits::file_bytes, "bytes");
  }
  std::string bytes;
  std::string chunk(bundle_limits::mebibyte, '\0');
  while (file) {
    monitor.throw_if_cancelled();
    bytes.append(chunk, 0, file.read(chunk.data(), chunk.size()).gcount());
    check_bundle_start(bytes);
    bundle_limits::require_at_most(bytes.size(), bundle_limits::file_bytes, "bytes or more");
  }
  return bytes;
}

void require_inside(const fs::path& root, const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(root / path, error);
  if (error || !within(real, root)) {
    throw Error("it names " + path + ", which leads out of the project");
  }
}

/// Files that the checkout may well lack, since builds fetch or make such files, are dropped.
void match_sources(const fs::path& root, Snapshot& bundle) {
  for (const std::string& path : paths_in(bundle)) require_inside(root, path);
  std::set<std::string_view> with_code;
  for (const auto& [id, function] : bundle.program.functions) with_code.insert(function->file);

  const std::string remedy = "Check out the revision that was tested, in " + root.string() + ".";
  std::erase_if(bundle.manifest.files, [&](const auto& file) {
    const auto& [path, hash] = file;
    const std::optional<std::uint64_t> found = file_hash(root / path);
    if (found ? *found == hash : !with_code.contains(path)) return !found;
    throw Error("its traces are of other sources: " + path + (found ? " differs" : " is missing"),
                remedy);
  });
  if (bundle.manifest.files.empty()) {
    throw Error("its traces are of none of this project's sources", remedy);
  }
}

}  // namespace

Tally import_bundles(const Project& project, const std::vector<fs::path>& files,
                     const Monitor& monitor) {
  Tally merged;
  merge_into_store(project, monitor, [&](Snapshot& snapshot, Catalog& catalog) {
    for (std::size_t done = 0; const fs::path& file : files) {
      monitor.progress({"Importing", done++, files.size(), file});
      try {
        const BundleParts parts = split_bundle(read_bundle_file(file, monitor));
        Snapshot bundle = unpack_bundle(parts, catalog, monitor.stop);
        match_sources(project.root, bundle);
        merge_imported(snapshot, std::move(bundle), catalog);
      } catch (const Error& error) {
        monitor.throw_if_cancelled();
        const std::string remedy =
            error.remedy().empty() ? "Check the file, or export it again." : error.remedy();
        throw Error("cannot import " + file.string() + ": " + error.what(),
                    "Nothing was imported. " + remedy);
      }
    }
    merged = tally(snapshot);
  });
  return merged;
}

}  // namespace culprit
