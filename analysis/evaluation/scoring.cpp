#include "analysis/evaluation/scoring.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace culprit::evaluation {
namespace {

bool spans(const std::string& file, const Range& range, const SourceLine& place) {
  const bool reaches =
      place.line < range.end.line || (place.line == range.end.line && range.end.column != 1);
  return (place.line == range.begin.line || (place.line > range.begin.line && reaches)) &&
         file == place.file;
}

/// Equal ratios of different counts may round differently.
bool is_tie(double a, double b) { return a == b || std::abs(a - b) <= 1e-14 * std::abs(b); }

}  // namespace

TiedRank rank_by_score(std::span<const Scored> entries) {
  std::optional<double> best;
  for (const auto& [score, faulty] : entries) {
    if (faulty && (!best || score > *best)) best = score;
  }
  if (!best) return {};
  double above = 0;
  double tied = 0;
  double tied_faults = 0;
  for (const auto& [score, faulty] : entries) {
    if (is_tie(score, *best)) {
      ++tied;
      tied_faults += faulty;
    } else if (score > *best) {
      ++above;
    }
  }
  return {above + ((tied + 1) / (tied_faults + 1)), above + tied - tied_faults + 1};
}

Scorer::Scorer(const Program& program, std::vector<SourceLine> faults)
    : faults_(std::move(faults)), enclosing_lines_(faults_.size()) {
  std::vector<std::optional<FunctionPlace>> innermost(faults_.size());
  for (const auto& [id, function] : program.functions) {
    if (function->role != Role::product) continue;
    const FunctionPlace place{function->file, function->range.begin};
    for (const Node& node : function->nodes) {
      functions_by_line_[{function->file_of(node), node.range.begin.line}].insert(place);
    }
    for (std::size_t i = 0; i < faults_.size(); ++i) {
      if (spans(function->file, function->range, faults_[i]) && innermost[i] < place) {
        innermost[i] = place;
      }
      for (const Node& node : function->nodes) {
        if (!spans(function->file_of(node), node.range, faults_[i])) continue;
        enclosing_lines_[i].insert(node.range.begin.line);
        if (node.range.begin.line == faults_[i].line) faulty_functions_.insert(place);
      }
    }
  }
  for (const auto& place : innermost) {
    if (place) faulty_functions_.insert(*place);
  }
}

std::vector<bool> Scorer::faulty_among(const std::vector<const Location*>& listed) const {
  std::vector<bool> faulty(listed.size());
  for (std::size_t i = 0; i < faults_.size(); ++i) {
    const SourceLine& fault = faults_[i];
    std::uint32_t innermost = 0;
    for (const Location* place : listed) {
      const std::uint32_t line = place->range.begin.line;
      // A suspect shows one statement of its line, and another may be the one that spans the fault.
      const bool holds = spans(place->file, place->range, fault) ||
                         (enclosing_lines_[i].contains(line) && place->file == fault.file);
      if (holds) innermost = std::max(innermost, line);
    }
    for (std::size_t j = 0; j < listed.size(); ++j) {
      if (listed[j]->range.begin.line == innermost && listed[j]->file == fault.file)
        faulty[j] = true;
    }
  }
  return faulty;
}

std::vector<bool> Scorer::faulty_among(const std::vector<Suspect>& suspects) const {
  std::vector<const Location*> listed;
  listed.reserve(suspects.size());
  for (const Suspect& suspect : suspects) listed.push_back(&suspect.location);
  return faulty_among(listed);
}

Ranks Scorer::as_listed(const Diagnosis& diagnosis) const {
  Ranks ranks;
  const std::vector<bool> faulty = faulty_among(diagnosis.suspects);
  if (const auto first = std::find(faulty.begin(), faulty.end(), true); first != faulty.end()) {
    ranks.line = static_cast<double>(first - faulty.begin() + 1);
  }
  const auto first = std::ranges::find_if(diagnosis.functions, [&](const FunctionSummary& each) {
    return each.probability > 0 &&
           faulty_functions_.contains({each.location.file, each.location.range.begin});
  });
  if (first != diagnosis.functions.end()) {
    ranks.function = static_cast<double>(first - diagnosis.functions.begin() + 1);
  }
  return ranks;
}

Ranks Scorer::by_scores(const std::vector<Suspect>& suspects,
                        const std::vector<double>& scores) const {
  const std::vector<bool> faulty = faulty_among(suspects);
  std::vector<Scored> lines;
  std::map<FunctionPlace, double> best_scores;
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    lines.push_back({scores[i], faulty[i]});
    const auto owners = functions_by_line_.find({suspects[i].location.file, suspects[i].line()});
    if (owners == functions_by_line_.end()) continue;
    for (const FunctionPlace& place : owners->second) {
      double& best = best_scores.try_emplace(place, scores[i]).first->second;
      best = std::max(best, scores[i]);
    }
  }
  std::vector<Scored> functions;
  functions.reserve(best_scores.size());
  for (const auto& [place, score] : best_scores) {
    functions.push_back({score, faulty_functions_.contains(place)});
  }
  return {rank_by_score(lines).expected, rank_by_score(functions).expected};
}

}  // namespace culprit::evaluation
