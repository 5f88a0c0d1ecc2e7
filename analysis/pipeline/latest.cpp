#include "analysis/pipeline/latest.h"

#include <fmt/format.h>

#include "analysis/diagnosis/diagnose.h"
#include "analysis/diagnosis/diagnosis_json.h"
#include "analysis/pipeline/checkout.h"
#include "analysis/pipeline/dismissals.h"
#include "analysis/pipeline/pipeline.h"
#include "analysis/runner/config/config.h"
#include "analysis/support/hash.h"

namespace culprit {
namespace {

std::vector<SourceLine> dismissed_lines(const Store& store, const Manifest& manifest) {
  std::vector<SourceLine> lines;
  for (const Dismissal& dismissal : store.dismissals()) {
    const std::string text = tested_text(store, manifest.files, dismissal.file).value_or("");
    if (const auto line = locate_line(dismissal, text)) lines.push_back({dismissal.file, *line});
  }
  return lines;
}

std::unique_ptr<Store> store_with_results(const Project& project) {
  std::unique_ptr<Store> store = Store::open(project.state);
  return store && store->generation() != 0 ? std::move(store) : nullptr;
}

}  // namespace

Diagnosis stored_diagnosis(const Project& project, Store& store, const DiagnosisOptions& options,
                           const std::stop_token& stop, const LoadedResults* loaded) {
  const bool cacheable = options == DiagnosisOptions();
  std::uint64_t key = 0;
  std::optional<std::string> cached;
  Manifest manifest;
  Diagnosis diagnosis;
  {
    const Transaction reading = store.read();
    manifest = store.manifest();
    const DiagnosisOptions in_force = with_stored_choices(project, store, options);
    key = content_hash(encode(in_force.dismissed),
                       store.revision() ^ installation_stamp() ^ file_stamp(in_force.model));
    if (cacheable) cached = store.cached_diagnosis(key);
    if (cached) {
      diagnosis = diagnosis_from_json(*cached);
    } else if (loaded != nullptr) {
      diagnosis = loaded->diagnose(in_force);
    } else {
      diagnosis = LoadedResults::load(store, options.focus, stop)->diagnose(in_force);
    }
  }
  if (cacheable && !cached) store.cache_diagnosis(key, to_json_text(diagnosis));
  diagnosis.stale_files = stale_files(project.root, manifest);
  return diagnosis;
}

void save_snapshot(const Project& project, Store& store, const Snapshot& snapshot,
                   const Catalog& catalog, const std::stop_token& stop) {
  const auto read_source = [&](const SourceFile& file) -> std::optional<std::string> {
    if (snapshot.manifest.reusable) {
      if (auto text = read_unchanged(project.copy() / file.path, file.hash)) return text;
    }
    if (!snapshot.manifest.files.contains(file.path)) return std::nullopt;
    return read_unchanged(project.root / file.path, file.hash);
  };
  store.save(snapshot, catalog, read_source, stop);

  std::vector<Dismissal> lapsed = store.dismissals();
  std::erase_if(lapsed, [&](const Dismissal& dismissal) {
    const auto text = tested_text(store, snapshot.manifest.files, dismissal.file);
    return text ? locate_line(dismissal, *text).has_value()
                : file_stamp(project.root / dismissal.file) != 0;
  });
  store.remove_dismissals(lapsed);
}

std::optional<Diagnosis> latest_diagnosis(const Project& project, const DiagnosisOptions& options) {
  const std::unique_ptr<Store> store = store_with_results(project);
  if (!store) return std::nullopt;
  return stored_diagnosis(project, *store, options);
}

std::function<std::string(const std::string&)> reader_of(
    const std::map<std::string, std::string>& sources) {
  return [&sources](const std::string& path) {
    const auto found = sources.find(path);
    return found == sources.end() ? std::string() : found->second;
  };
}

Evidence evidence_of(const Knowledge& knowledge, const std::map<std::string, std::string>& sources,
                     const std::stop_token& stop) {
  const bool has_history = !knowledge.last_green.empty();
  return {.program = knowledge.program,
          .catalog = knowledge.catalog,
          .results = knowledge.results,
          .read_source = reader_of(sources),
          .stop = stop,
          .last_green = has_history ? &knowledge.last_green : nullptr,
          .retired = has_history ? &knowledge.retired : nullptr,
          .findings = knowledge.findings.experiments > 0 ? &knowledge.findings : nullptr};
}

DiagnosisOptions with_stored_choices(const Project& project, const Store& store,
                                     DiagnosisOptions options) {
  for (SourceLine& line : dismissed_lines(store, store.manifest()))
    options.dismissed.push_back(std::move(line));
  if (!options.model.empty()) return options;
  const std::string configured = read_config(project.root).model;
  if (!configured.empty()) options.model = project.root / configured;
  return options;
}

std::unique_ptr<Knowledge> latest_knowledge(const Project& project) {
  const std::unique_ptr<Store> store = store_with_results(project);
  if (!store) return nullptr;
  const Transaction reading = store->read();
  auto knowledge = std::make_unique<Knowledge>();
  Snapshot snapshot = store->load(knowledge->catalog);
  knowledge->program = tested_program(snapshot);
  History history = history_of(snapshot, knowledge->program, knowledge->catalog);
  knowledge->last_green = std::move(history.last_green);
  knowledge->retired = std::move(history.retired);
  knowledge->results = take_shown_results(snapshot);
  knowledge->findings = store->findings().value_or(Findings());
  return knowledge;
}

std::map<std::string, std::string> tested_sources(const Project& project) {
  const std::unique_ptr<Store> store = store_with_results(project);
  if (!store) return {};
  const Transaction reading = store->read();
  std::map<std::string, std::string> sources;
  for (const auto& [path, hash] : store->manifest().files) {
    if (auto text = store->source(hash)) sources[path] = std::move(*text);
  }
  return sources;
}

std::uint64_t state_revision(const Project& project) try {
  const std::unique_ptr<Store> store = Store::open(project.state);
  return store ? store->revision() : 0;
} catch (const Error&) {
  return 1;  // A change, upon which latest_diagnosis will say what is wrong.
}

void dismiss_line(const Project& project, const SourceLine& line) {
  const std::unique_ptr<Store> store = store_with_results(project);
  const auto text = store ? tested_text(*store, store->manifest().files, line.file) : std::nullopt;
  const std::optional<Dismissal> dismissal = describe_line(line, text.value_or(""));
  if (!dismissal) {
    throw Error(fmt::format("{}:{} is not a line of the tested code", line.file, line.line),
                "Run the tests first.");
  }
  store->add_dismissal(*dismissal);
}

void restore_dismissed_lines(const Project& project) {
  if (const auto store = Store::open(project.state)) store->remove_dismissals(store->dismissals());
}

}  // namespace culprit
