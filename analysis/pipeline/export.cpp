// Writes the latest results to a bundle.
#include <fmt/format.h>

#include <utility>

#include "analysis/pipeline/checkout.h"
#include "analysis/pipeline/exchange.h"
#include "analysis/pipeline/merging.h"
#include "analysis/pipeline/surroundings.h"
#include "analysis/store/bundle.h"
#include "analysis/store/store.h"
#include "analysis/support/replace_file.h"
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
