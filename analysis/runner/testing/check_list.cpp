#include "analysis/runner/testing/check_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/support/words.h"

namespace culprit {
namespace {

/// Keeps the work linear when every check builds on the one before.
constexpr std::size_t most_sources = 64;

using Place = std::pair<FunctionId, std::uint64_t>;

/// Finds the stretches on which each depends. A read names the probe that wrote, so its source is
/// taken to be the latest stretch in which that probe fired.
class Sources {
 public:
  explicit Sources(const Catalog& catalog) : catalog_(catalog) {}

  /// Includes the stretch itself.
  const std::set<std::size_t>& add(const Trace& trace) {
    const std::size_t index = sources_.size();
    std::vector<const Observation*> observations;
    for (const Visit& visit : trace.visits) {
      const Observation& observation = *observations.emplace_back(&catalog_[visit.observation]);
      last_fired_[{observation.function, observation.probe}] = index;
    }
    std::set<std::size_t> writers;
    for (const Observation* observation : observations) {
      if (observation->key.size() != 2) continue;
      const auto writer = last_fired_.find({observation->key[0], observation->key[1]});
      if (writer != last_fired_.end() && writer->second < index) writers.insert(writer->second);
    }
    std::set<std::size_t> all = {index};
    for (const std::size_t writer : writers)
      all.insert(sources_[writer].begin(), sources_[writer].end());
    while (all.size() > most_sources) all.erase(all.begin());
    all.insert(writers.begin(), writers.end());
    // A check that runs no code of its own looks at what the one before it left.
    if (index > 0 && !runs_new_code(observations)) {
      all.insert(sources_.back().begin(), sources_.back().end());
      if (last_empty_ == index - 1) all.erase(last_empty_);
      last_empty_ = index;
    }
    return sources_.emplace_back(std::move(all));
  }

 private:
  /// Test code has only the probe at its entry.
  static bool runs_new_code(const std::vector<const Observation*>& observations) {
    return std::ranges::any_of(observations, [](const Observation* observation) {
      return observation->probe != 0 || !observation->key.empty();
    });
  }

  const Catalog& catalog_;
  std::map<Place, std::size_t> last_fired_;
  std::vector<std::set<std::size_t>> sources_;
  std::size_t last_empty_ = SIZE_MAX;
};

std::string name_at(const Mark& mark) {
  constexpr std::size_t longest = 100;
  std::string label(trim(mark.name.substr(0, mark.name.find_first_of("\r\n"))));
  if (!label.empty() && label.size() <= longest) return label;
  return fmt::format("{}:{}", fs::path(mark.file).filename().string(), mark.number);
}

}  // namespace

std::vector<Case> cases_of_checks(const std::vector<Check>& checks, const ProcessInfo& process,
                                  const Catalog& catalog, bool may_fail) {
  std::vector<Case> cases;
  Sources sources(catalog);
  std::uint64_t output_size = process.start.output_size;
  for (const Check& check : checks) {
    std::vector<const Trace*> parts;
    for (const std::size_t source : sources.add(check.trace))
      parts.push_back(&checks[source].trace);
    const std::optional<Mark>& place = check.end ? check.end : check.failure;
    if (!place && process.exit_status) continue;
    Case& added = cases.emplace_back(Case{.kind = Case::Kind::check,

                                          .output_begin = output_size,
                                          .failure = check.failure,
                                          .doubt = check.doubt});
    if (place) added.opening = *place;
    added.opening.pid = process.pid;
    added.result.test.name = place ? name_at(*place) : "after " + cases[cases.size() - 2].name();
    added.set_trace(concatenate(parts), may_fail);
    if (check.end) {
      added.outcome = culprit_outcome_returned_zero;
      added.output_end = output_size = check.end->moment.output_size;
    }
  }
  return cases;
}

}  // namespace culprit
