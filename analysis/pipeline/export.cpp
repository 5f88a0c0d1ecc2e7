// Writes the latest results to a bundle.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "analysis/pipeline/checkout.h"
#include "analysis/pipeline/exchange.h"
#include "analysis/pipeline/merging.h"
#include "analysis/pipeline/surroundings.h"
#include "analysis/store/bundle.h"
#include "analysis/store/store.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

/// A message may quote a test's output, and a name its arguments.
void hide_secrets(Snapshot& snapshot) {
  for (const std::string& secret : secrets_in_environment()) {
    for (auto& [name, kept] : std::exchange(snapshot.tests, {})) {
      TestCase& test = kept.result.test;
      for (std::string* text : {&test.name, &test.command, &test.message}) {
        *text = replace_all(*text, secret, "***");
      }
      while (snapshot.tests.contains(test.name)) test.name += '*';
      KeptResult& place = snapshot.tests[test.name];
      place = std::move(kept);
    }
  }
}

bool write_and_sync(const fs::path& file, std::string_view bytes) {
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return false;
  ssize_t written = 0;
  while (!bytes.empty() && (written = write(descriptor, bytes.data(), bytes.size())) > 0) {
    bytes.remove_prefix(written);
  }
  const bool synced = bytes.empty() && fsync(descriptor) == 0;
  return close(descriptor) == 0 && synced;
}

void replace_file(const fs::path& file, std::string_view bytes) {
  std::error_code error;
  if (fs::exists(file, error) && !fs::is_regular_file(file, error)) return write_file(file, bytes);
  const fs::path target = fs::weakly_canonical(fs::absolute(file), error);
  fs::create_directories(target.parent_path(), error);
  const fs::path draft = fmt::format("{}.{}.part", target.string(), getpid());
  if (write_and_sync(draft, bytes) && rename(draft.c_str(), target.c_str()) == 0) return;
  const std::string reason = std::strerror(errno);
  fs::remove(draft, error);
  throw Error("cannot write " + file.string() + ": " + reason);
}

}  // namespace

Tally export_bundle(const Project& project, const fs::path& file, const Monitor& monitor) {
  Catalog catalog;
  Snapshot snapshot;
  if (const std::unique_ptr<Store> store = Store::open(project.state)) {
    const Transaction reading = store->read();
    snapshot = store->load(catalog, monitor.stop);
  }
  if (snapshot.tests.empty()) {
    throw Error("there are no results to export for " + project.root.string(),
                "Run `culprit run` or `culprit record -- COMMAND` first.");
  }
  if (const auto stale = stale_files(project.root, snapshot.manifest); !stale.empty()) {
    monitor.note(stale.front() + " has changed since these tests ran.");
  }
  hide_secrets(snapshot);
  std::string bytes;
  try {
    bytes = join_bundle(pack_bundle(snapshot, catalog, monitor.stop));
  } catch (const Error& error) {
    monitor.throw_if_cancelled();
    throw Error("cannot export " + file.string() + ": " + error.what(), error.remedy());
  }
  replace_file(file, bytes);
  return tally(snapshot);
}

}  // namespace culprit
