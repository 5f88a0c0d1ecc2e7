#include "analysis/experiment/agenda.h"

#include <algorithm>
#include <cmath>

#include "analysis/support/hash.h"
#include "analysis/support/words.h"

namespace culprit::experiment {
namespace {

using Breadth = WantedLine::Breadth;

constexpr std::uint32_t most_windows = 48;
/// Traces alone often rank the fault low, so their probabilities are flattened.
constexpr double temper = 0.75;
constexpr double lead_factor = 5;
constexpr double unordered_prior = 0.004;

/// These are not probabilities, but what such an experiment tells beside an edit of that
/// probability.
double prior_of_forcing(const Change& change) {
  if (change.kind == ChangeKind::forced_branch) {
    return change.to == "other" ? 0.3 : change.to == "case" ? 0.02 : 0.1;
  }
  if (change.kind == ChangeKind::skipped && change.to.empty()) return 0.05;
  return 0.015 / (1 + change.rank);
}

/// Of two edits that the model finds as likely, the one that adds less is the more natural.
double brevity(const Change& change) {
  constexpr double halving_length = 40;
  double added = 0;
  for (const Edit& edit : change.edits)
    added += static_cast<double>(trim(edit.text).size()) - edit.length;
  return 1 / (1 + (std::max(0.0, added) / halving_length));
}

/// Where forcing cures, the edits that do the same under some condition come sooner.
bool follows_lead(const Idea& idea) {
  using enum ChangeKind;
  const ChangeKind kind = idea.proposal.change.kind;
  const std::set<ChangeKind>& leads = idea.line->leads;
  if (kind == narrowed || kind == widened || kind == dropped || kind == comparison)
    return leads.contains(forced_branch);
  if (kind == guard || kind == moved) return leads.contains(skipped) || leads.contains(borrowed);
  return is_edit(kind) && kind < negated && leads.contains(replaced_value);
}

std::size_t for_round(std::size_t round, std::size_t first, std::size_t factor) {
  return static_cast<std::size_t>(
      std::min(1e9, static_cast<double>(first) * std::pow(factor, round)));
}

}  // namespace

/// The last executions come first, since a fault tends to show at once.
std::optional<std::pair<std::uint32_t, std::uint32_t>> window_of(std::uint32_t number,
                                                                 std::uint32_t executions) {
  constexpr std::uint32_t from_second = 5;
  constexpr std::uint32_t from_the_ends = 33;
  if (executions < 2) return std::nullopt;
  if (number == from_second)
    return executions > 2 ? std::optional(std::pair(2U, UINT32_MAX)) : std::nullopt;
  const std::uint32_t index = number - (number > from_second ? 2 : 1);
  if (index >= executions) return std::nullopt;
  std::uint32_t execution =
      index % 3 == 1 ? 1 + (index / 3) : executions - (index - ((index + 1) / 3));
  if (index >= from_the_ends && executions > most_windows) {
    const std::uint64_t between = executions - from_the_ends;
    execution = 1 + (from_the_ends / 3) +
                (between * (index - from_the_ends) / (most_windows - from_the_ends));
  }
  return std::pair(execution, execution);
}

/// A line with a fix takes nearly all probability, which would end the search early. So it keeps
/// its weight, and the others share the probability as if it were innocent.
void Agenda::weigh(const Diagnosis& diagnosis) {
  double unfixed = 0;
  for (const Suspect& suspect : diagnosis.suspects)
    unfixed += suspect.fixes.empty() ? suspect.probability : 0;
  for (const Suspect& suspect : diagnosis.suspects) {
    const SourceLine place{suspect.location.file, suspect.line()};
    if (!suite_.lines.contains(place) || !suspect.fixes.empty() || unfixed == 0) continue;
    const auto [entry, is_new] = lines_.try_emplace(place);
    LineState& line = entry->second;
    if (is_new) line.first_probability = suspect.probability;
    line.weight = std::pow(line.first_probability * suspect.probability / unfixed, temper / 2);
  }
}

std::map<SourceLine, Breadth> Agenda::wishes(std::size_t round, double least_value) const {
  constexpr double likeliest_change = 0.2;
  constexpr double likeliest_wide_change = 0.01;
  std::vector<std::pair<const SourceLine*, const LineState*>> ranked;
  ranked.reserve(lines_.size());
  for (const auto& [place, line] : lines_) ranked.emplace_back(&place, &line);
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto& entry) { return entry.second->weight; });
  ranked.resize(std::min(ranked.size(), for_round(round, 60, 5)));
  std::map<SourceLine, Breadth> wishes;
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    const auto [place, line] = ranked[rank];
    const std::size_t wide_lines = for_round(round, 5, 3) * (line->leads.empty() ? 1 : 3);
    const bool is_wide = rank < wide_lines && line->weight * likeliest_wide_change > least_value;
    const Breadth breadth = is_wide ? Breadth::wide : Breadth::narrow;
    if (breadth > line->asked && line->weight * likeliest_change > least_value)
      wishes[*place] = breadth;
  }
  return wishes;
}

WantedFile Agenda::request_for(const std::string& file,
                               const std::map<SourceLine, Breadth>& wishes) {
  WantedFile wanted{.path = file};
  for (auto entry = suite_.lines.lower_bound({file, 0});
       entry != suite_.lines.end() && entry->first.file == file; ++entry) {
    const auto& [place, facts] = *entry;
    const Breadth breadth = wishes.contains(place) ? wishes.at(place) : Breadth::none;
    wanted.lines.push_back({place.line,
                            breadth,
                            {facts.results.begin(), facts.results.end()},
                            {facts.compared.begin(), facts.compared.end()}});
    line(place).asked = std::max(line(place).asked, breadth);
  }
  return wanted;
}

void Agenda::add(std::vector<Proposal> proposals) {
  std::erase_if(proposals,
                [&](const Proposal& each) { return !lines_.contains(each.change.line); });
  // A change of a definition comes from each line that uses it, and is to speak for the likeliest.
  const auto definitions = std::ranges::stable_partition(
      proposals, [](const Proposal& each) { return !each.variants.empty(); });
  std::ranges::stable_sort(definitions, std::greater(),
                           [&](const Proposal& each) { return line(each.change.line).weight; });
  for (Proposal& proposal : proposals) {
    const Change& change = proposal.change;
    const bool edits = is_edit(change.kind);
    const std::string identity = edits ? encode(change.edits) : encode(proposal.variants);
    if (!known_.insert(content_hash(identity, content_hash(change.line.file))).second) continue;
    Idea idea{.line = &line(change.line)};
    if (edits) {
      idea.prior = corrector_ != nullptr ? corrector_->probability(change) * brevity(change)
                                         : unordered_prior;
    } else {
      const std::uint64_t executions = suite_.lines.at(change.line).executions;
      idea.prior = prior_of_forcing(change);
      idea.windows = executions < 2 ? 0 : std::min<std::uint64_t>(executions + 2, most_windows);
      // Skipping a statement each time is the same as deleting it.
      idea.done = change.kind == ChangeKind::skipped && change.to.empty() ? 1 : 0;
      if (fixes_outcome(change)) idea.windows = 0;
    }
    idea.proposal = std::move(proposal);
    ideas_.push_back(std::move(idea));
  }
}

std::vector<Experiment> Agenda::next(std::size_t most, double least_value) {
  double cheapest = INFINITY;
  for (const auto& [place, line] : lines_) {
    if (line.cost > 0) cheapest = std::min(cheapest, line.cost);
  }
  std::vector<Experiment> experiments;
  for (Idea& idea : ideas_) {
    const double expense = idea.line->cost > 0 ? idea.line->cost / cheapest : 1;
    const double value =
        idea.line->weight * idea.prior * (follows_lead(idea) ? lead_factor : 1) / expense;
    for (std::uint32_t window = 0; window <= idea.windows; ++window) {
      const double own = value / (1 + (window / 2.0));
      if (own <= least_value) break;
      if (const Experiment each{&idea, window, own}; !each.is_done()) experiments.push_back(each);
    }
  }
  std::ranges::stable_sort(experiments, std::greater(), &Experiment::value);
  experiments.resize(std::min(most, experiments.size()));
  for (Idea& idea : ideas_) {
    if (idea.serves_oracle && !experiments.empty())
      experiments.insert(experiments.begin(), {&idea, 0, experiments.front().value});
  }
  return experiments;
}

}  // namespace culprit::experiment
