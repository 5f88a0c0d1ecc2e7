#include "tests/fuzz/targets/targets.h"

#include <zstd.h>

#include "analysis/diagnosis/diagnose.h"
#include "analysis/diagnosis/diagnosis_json.h"
#include "analysis/store/bundle.h"
#include "analysis/store/merge.h"
#include "analysis/trace/log_reader.h"

namespace culprit::fuzz {
namespace {

using Seeds = std::vector<std::string>;

constexpr const char* failing = "test 0";

Snapshot snapshot_of(const Sample& sample, Catalog& catalog) {
  Snapshot snapshot;
  snapshot.manifest.binaries["program"].units = add_unit_section(snapshot.program, sample.units);
  for (const std::string& log : sample.logs) {
    std::vector<Trace> segments;
    LogReader reader(std::string_view{log}, catalog);
    while (auto segment = reader.next()) segments.push_back(std::move(segment->trace));
    std::vector<const Trace*> parts;
    parts.reserve(segments.size());
    for (const Trace& segment : segments) parts.push_back(&segment);

    const std::string name = "test " + std::to_string(snapshot.tests.size());
    snapshot.tests[name].result = {
        {.name = name, .verdict = name == failing ? Verdict::crashed : Verdict::passed},
        pack(concatenate(parts), Values::keep),
        {"program"}};
  }
  return snapshot;
}

std::size_t suspects_in(Snapshot snapshot, const Catalog& catalog) {
  const Program program = tested_program(snapshot);
  const std::vector<TestResult> results = take_shown_results(snapshot);
  const auto read_source = [](const std::string&) { return "int x;\n  if (x < y)\n\nreturn"; };
  const Diagnosis diagnosis = diagnose({program, catalog, results, read_source}, {});
  return diagnosis_from_json(to_json_text(diagnosis)).suspects.size();
}

std::size_t run_sample(const Sample& sample) {
  Catalog catalog;
  return suspects_in(snapshot_of(sample, catalog), catalog);
}

std::size_t run_log(const Sample& sample, std::string_view input) {
  Sample changed = sample;
  changed.logs.front() = input;
  return run_sample(changed);
}

std::size_t run_units(const Sample& sample, std::string_view input) {
  return run_sample({std::string(input), sample.logs});
}

Seeds trace_seeds(const Sample& sample) {
  Catalog catalog;
  const std::string packed = snapshot_of(sample, catalog).tests[failing].result.trace->bytes;
  std::string plain(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
  ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size());
  return {packed, plain};
}

/// Input that is no zstd frame is compressed first, since few changes to a frame leave it valid.
std::size_t run_trace(const Sample& sample, std::string_view input) {
  std::string packed(input);
  if (!input.starts_with("\x28\xb5\x2f\xfd")) {
    packed.resize(ZSTD_compressBound(input.size()));
    packed.resize(ZSTD_compress(packed.data(), packed.size(), input.data(), input.size(), 1));
  }
  Catalog catalog;
  Snapshot snapshot = snapshot_of(sample, catalog);
  snapshot.tests[failing].result.trace = pack(unpack({packed}, catalog.size()), Values::keep);
  return suspects_in(std::move(snapshot), catalog);
}

BundleParts parts_of(const Sample& sample) {
  Catalog catalog;
  return pack_bundle(snapshot_of(sample, catalog), catalog);
}

std::size_t run_parts(const BundleParts& parts) {
  Catalog catalog;
  Snapshot merged;
  merge_imported(merged, unpack_bundle(parts, catalog), catalog);
  merge_imported(merged, unpack_bundle(pack_bundle(merged, catalog), catalog), catalog);
  return suspects_in(std::move(merged), catalog);
}

}  // namespace

Sample read_sample(const fs::path& seeds) {
  Sample sample{.units = read_file(seeds / "units/0")};
  for (int i = 0; fs::exists(seeds / "log" / std::to_string(i)); ++i) {
    sample.logs.push_back(read_file(seeds / "log" / std::to_string(i)));
  }
  return sample;
}

const std::array<Target, 5> targets{{
    {"log", [](const Sample& sample) { return sample.logs; }, run_log},
    {"units", [](const Sample& sample) { return Seeds{sample.units}; }, run_units},
    {"trace", trace_seeds, run_trace},
    {"bundle", [](const Sample& sample) { return Seeds{join_bundle(parts_of(sample))}; },
     [](const Sample&, std::string_view input) { return run_parts(split_bundle(input)); }},
    // What is inside the checksum and the compression, which stop nearly every change.
    {"bundle_contents", [](const Sample& sample) { return Seeds{encode(parts_of(sample))}; },
     [](const Sample&, std::string_view input) { return run_parts(decode<BundleParts>(input)); }},
}};

}  // namespace culprit::fuzz
