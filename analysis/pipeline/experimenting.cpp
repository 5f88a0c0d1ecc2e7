#include "analysis/pipeline/experimenting.h"

#include <algorithm>

#include "analysis/diagnosis/trace_digest.h"
#include "analysis/pipeline/checkout.h"
#include "analysis/pipeline/latest.h"
#include "analysis/pipeline/run_lock.h"
#include "analysis/support/text.h"
#include "analysis/support/texts.h"

namespace culprit {
namespace {

/// A Specimen, with what it refers to.
struct Session {
  Session(const Project& project, const Store& store, const Build& build, Evidence evidence,
          DiagnosisOptions options)
      : manifest(store.manifest()),
        sources(tested_sources(project)),
        specimen{project,
                 build,
                 manifest.binaries,
                 std::move(evidence),
                 with_stored_choices(project, store, std::move(options)),
                 manifest.filter.empty()} {
    // Workers read sources while one of them writes to the store.
    specimen.evidence.read_source = reader_of(sources);
  }

  const Manifest manifest;
  const Texts sources;
  Specimen specimen;
};

bool is_unverified(const Cure& cure) { return cure.standing == Cure::Standing::unverified; }

/// The programs in the private copy are then the ones that were tested.
Build unchanged_build(const Project& project, const Manifest& manifest, const Monitor& monitor) {
  const char* remedy = "Run `culprit run` again.";
  if (const auto stale = stale_files(project.root, manifest); !stale.empty()) {
    throw Error(listed(stale, 3) + " changed after the tests ran", remedy);
  }
  Build build = build_project(project, {}, {.stop = monitor.stop});
  const bool is_same = std::ranges::all_of(manifest.binaries, [](const auto& entry) {
    return file_stamp(entry.first) == entry.second.stamp;
  });
  if (!is_same) throw Error("the programs were built again after the tests ran", remedy);
  return build;
}

}  // namespace

Diagnosis refine(const Project& project, Store& store, const Build& build, Diagnosis first,
                 std::unique_ptr<LoadedResults> loaded, const RunOptions& options,
                 const Monitor& monitor) {
  constexpr double nearly = 0.6;
  if (options.budget_seconds <= 0 || first.suspects.empty()) return first;
  const std::optional<Findings> earlier = store.findings();
  if (earlier && earlier->focus == options.diagnosis.focus &&
      (earlier->finished || earlier->milliseconds >= nearly * 1000 * options.budget_seconds)) {
    return first;
  }
  if (options.on_ranking) options.on_ranking(first);

  if (!loaded) loaded = LoadedResults::load(store, options.diagnosis.focus, monitor.stop);
  const auto diagnosis = [&] {
    return stored_diagnosis(project, store, options.diagnosis, monitor.stop, loaded.get());
  };
  const auto publish = [&](const Findings& findings) {
    store.save_findings(findings);
    if (options.on_ranking) options.on_ranking(diagnosis());
  };
  const Session session(project, store, build, loaded->evidence(), options.diagnosis);
  Findings findings = run_experiments(
      session.specimen, {.seconds = options.budget_seconds, .jobs = options.tests.jobs}, publish,
      monitor);
  findings.focus = options.diagnosis.focus;
  store.save_findings(findings);
  return diagnosis();
}

Findings experiment_on(const Project& project, const Knowledge& knowledge, const Effort& effort,
                       const DiagnosisOptions& options, const Monitor& monitor) {
  const std::unique_ptr<Store> store = Store::create(project.state);
  const Build build = build_project(project, {}, monitor);
  const Texts no_sources;
  Evidence evidence = evidence_of(knowledge, no_sources, monitor.stop);
  TraceDigest digest(evidence, options.focus);
  evidence.digest = &digest;
  const Session session(project, *store, build, std::move(evidence), options);
  return run_experiments(session.specimen, effort, [](const Findings&) {}, monitor);
}

Diagnosis verify_fixes(const Project& project, const Monitor& monitor) {
  const RunLock lock(project, monitor);
  const std::unique_ptr<Store> store = Store::open(project.state);
  if (!store || store->generation() == 0) return {};
  const Findings findings = store->findings().value_or(Findings());
  if (std::ranges::any_of(findings.cures, is_unverified)) {
    const Build build = unchanged_build(project, store->manifest(), monitor);
    const auto loaded = LoadedResults::load(*store, findings.focus, monitor.stop);
    const Session session(project, *store, build, loaded->evidence(), {.focus = findings.focus});
    verify_findings(
        session.specimen, findings, [&](const Findings& now) { store->save_findings(now); },
        monitor);
  }
  return stored_diagnosis(project, *store, {}, monitor.stop);
}

}  // namespace culprit
