#include "analysis/diagnosis/diagnose.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/diagnosis/definitions.h"
#include "analysis/diagnosis/explainer.h"
#include "analysis/diagnosis/fixes.h"
#include "analysis/diagnosis/trace_digest.h"
#include "analysis/evidence/kinds.h"
#include "analysis/support/text.h"
#include "analysis/tpp/model_file.h"

namespace culprit {

namespace {

class Diagnoser {
 public:
  Diagnoser(const Evidence& evidence, const DiagnosisOptions& options)
      : evidence_(evidence),
        options_(options),
        traces_(evidence.digest != nullptr ? *evidence.digest
                                           : own_traces_.emplace(evidence, options.focus)) {
    diagnosis_.method = options.method;
    for (const TestResult& result : evidence.results) diagnosis_.tests.push_back(result.test);
    for (const auto& [key, unit] : evidence.program.units) {
      for (const SourceFile& file : unit.files) {
        const Role role = file.classification.role;
        if (role == Role::product || role == Role::test) diagnosis_.sources[file.path] = file.hash;
      }
    }
  }

  Diagnosis diagnose() {
    if (!traces_.failures.empty()) rank();
    summarise_functions();
    add_notes();
    if (evidence_.findings != nullptr) report_experiments(*evidence_.findings);
    return std::move(diagnosis_);
  }

  std::vector<DescribedCause> describe_causes() {
    std::vector<DescribedCause> causes;
    if (traces_.failures.empty()) return causes;
    for (const FailureGroup& group : groups()) {
      const Inquiry inquiry(background(), group);
      DescribedCause& cause = causes.emplace_back();
      cause.suspects = describe(inquiry, gather_signals(inquiry, {}), log_prior_from_time);
      for (const LineId line : inquiry.lines)
        cause.lines.push_back(traces_.decoder.vertices[inquiry.line_vertex[line]].location());
    }
    return causes;
  }

 private:
  /// One group of failures, with all that is worked out for it.
  struct Cause {
    Cause(const Background& background, const FailureGroup& group,
          const std::optional<tpp::Model>& model, const DiagnosisOptions& options)
        : inquiry(background, group),
          fusion(model ? std::make_unique<Fusion>(inquiry, *model, options.without) : nullptr),
          explainer(inquiry, fusion.get()) {}

    Inquiry inquiry;
    std::unique_ptr<Fusion> fusion;
    Explainer explainer;
  };

  struct Candidate {
    RankedLine line;
    std::uint32_t group = 0;
    double probability = 0;
  };

  /// Each group has a culprit of its own, so each group's probabilities add up to 1.
  void add_candidates(std::vector<Candidate>& candidates, const Cause& cause,
                      std::uint32_t group) const {
    std::vector<RankedLine> lines = rank_lines(cause.inquiry, options_.method, cause.fusion.get());
    std::erase_if(lines, [&](const RankedLine& line) {
      return std::ranges::find(options_.dismissed, traces_.decoder.lines[line.line]) !=
             options_.dismissed.end();
    });
    double total = 0;
    for (const RankedLine& line : lines) total += line.weight;
    for (const RankedLine& line : lines) candidates.push_back({line, group, line.weight / total});
  }

  std::vector<FailureGroup> groups() {
    FailureGroup all;
    for (const Failure& failure : traces_.failures) all.push_back(&failure);
    const bool divides =
        is_learned(options_.method) && std::ranges::count(options_.without, grouping_kind) == 0;
    return divides ? group_failures(all, traces_.passing, traces_.decoder)
                   : std::vector<FailureGroup>{all};
  }

  Background background() const {
    return {*traces_.ppdg,     traces_.passing,    traces_.passing_values, evidence_.retired,
            evidence_.program, evidence_.findings, evidence_.read_source};
  }

  void rank() {
    std::optional<tpp::Model> model;
    if (is_learned(options_.method)) model = tpp::load_model(options_.model);
    std::deque<Cause> causes;
    std::vector<Candidate> candidates;
    for (const FailureGroup& group : groups()) {
      std::vector<std::string>& names = diagnosis_.groups.emplace_back();
      for (const Failure* failure : group) names.push_back(failure->name);
      causes.emplace_back(background(), group, model, options_);
      add_candidates(candidates, causes.back(), causes.size() - 1);
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::probability);

    std::set<LineId> listed_lines;
    for (const auto& [line, group, probability] : candidates) {
      if (evidence_.stop.stop_requested()) throw Cancelled();
      if (!listed_lines.insert(line.line).second) continue;
      const Vertex& vertex = traces_.decoder.vertices[line.vertex];
      const SourceLine& place = traces_.decoder.lines[line.line];
      Suspect& suspect = diagnosis_.suspects.emplace_back(
          Suspect{.location = vertex.location(),
                  .function = vertex.function->name,
                  .source = source_line(place),
                  .probability = probability,
                  .score = line.score,
                  .failing_tests = traces_.failing.tests_with(Fact::line, line.line),
                  .passing_tests = traces_.passing.tests_with(Fact::line, line.line),
                  .group = group});
      if (diagnosis_.suspects.size() <= options_.explained || place == options_.also_explain) {
        suspect.explanation = causes[group].explainer.explain(line);
        if (model) suspect.evidence = causes[group].fusion->weighings(line.line);
      }
      if (const Fusion* fusion = causes[group].fusion.get();
          fusion != nullptr && options_.keep_signals) {
        suspect.signals.assign(fusion->signals(line.line).begin(),
                               fusion->signals(line.line).end());
      }
      routine_probability_[vertex.routine] += probability;
    }
  }

  std::string source_line(const SourceLine& place) {
    const auto [file, added] = source_lines_.try_emplace(place.file);
    if (added) {
      const std::string text = evidence_.read_source(place.file);
      for (std::size_t start = 0; start < text.size();
           start = std::min(text.find('\n', start), text.size()) + 1) {
        file->second.push_back(shown_source(line_of(std::string_view(text).substr(start), 1)));
      }
    }
    return place.line >= 1 && place.line <= file->second.size() ? file->second[place.line - 1] : "";
  }

  void summarise_functions() {
    const auto add = [&](const Function& function, double probability, std::uint32_t failing,
                         std::uint32_t passing) {
      if (function.role != Role::product || function.nodes.empty() || failing + passing == 0)
        return;
      diagnosis_.functions.push_back(
          {function.name, {function.file, function.range}, probability, failing, passing});
    };
    for (RoutineId routine = 0; routine < traces_.decoder.routines.size(); ++routine) {
      add(*traces_.decoder.routines[routine], std::min(1.0, routine_probability_.get(routine)),
          traces_.failing.tests_with(Fact::routine, routine),
          traces_.passing.tests_with(Fact::routine, routine));
    }
    for (const auto& [beginning, bystander] : traces_.reach.bystanders()) {
      if (bystander.function != nullptr) add(*bystander.function, 0, 0, bystander.passing_tests);
    }
    std::ranges::sort(diagnosis_.functions, [](const FunctionSummary& a, const FunctionSummary& b) {
      return std::tie(b.probability, a.location) < std::tie(a.probability, b.location);
    });
  }

  void report_experiments(const Findings& findings) {
    diagnosis_.experiments = findings.experiments;
    std::ranges::copy(findings.notes, std::back_inserter(diagnosis_.notes));
    if (is_learned(options_.method))
      add_definitions(diagnosis_, findings, options_.dismissed, evidence_.read_source);
    add_fixes(diagnosis_, findings, evidence_.read_source);
  }

  void add_notes() {
    std::vector<std::string>& notes = diagnosis_.notes;
    if (!traces_.untraced.empty()) {
      notes.push_back(fmt::format(
          "{} ran no traced product code, so the cause may lie in the test, in its data, in "
          "compile-time code or in a library.",
          listed(traces_.untraced, 3)));
    }
    if (diagnosis_.suspects.empty()) return;
    const Suspect& first = diagnosis_.suspects.front();
    if (traces_.passing.tests() == 0) {
      notes.emplace_back(
          "No passing test runs the product's code, so there is nothing to compare the failures "
          "with and the ranking is little more than a guess. A passing test of nearby behaviour "
          "would sharpen it.");
    } else if (first.probability < 0.05) {
      notes.emplace_back(
          "The evidence is thin: no line stands out. The cause may be missing code, a constant, a "
          "data table or the test itself, which traces do not show.");
    }
    if (options_.method == Method::rankcp && traces_.failures.size() > 1) {
      notes.push_back(fmt::format("RankCP looks at one failing test; this is for {}.",
                                  traces_.failures.front().name));
    }
  }

  const Evidence& evidence_;
  const DiagnosisOptions& options_;
  std::optional<TraceDigest> own_traces_;
  TraceDigest& traces_;
  DenseTable<double> routine_probability_;
  std::map<std::string, std::vector<std::string>> source_lines_;
  Diagnosis diagnosis_;
};

}  // namespace

Diagnosis diagnose(const Evidence& evidence, const DiagnosisOptions& options) {
  return Diagnoser(evidence, options).diagnose();
}

std::vector<DescribedCause> describe_causes(const Evidence& evidence) {
  const DiagnosisOptions options;
  return Diagnoser(evidence, options).describe_causes();
}

}  // namespace culprit
