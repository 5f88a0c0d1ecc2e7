#include "analysis/diagnosis/explainer.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/diagnosis/chain.h"
#include "analysis/ppdg/fault_comp.h"
#include "analysis/ppdg/phrases.h"
#include "analysis/support/text.h"

namespace culprit {
namespace {

constexpr std::size_t most_rows_of_a_kind = 3;
constexpr std::size_t most_phrases = 3;

std::string times(std::uint64_t count) { return count == 1 ? "once" : counted(count, "time"); }

/// Compares one suspicious configuration with what passing tests did at its node.
class Comparison {
 public:
  Comparison(const Inquiry& inquiry, ConfigurationId id, const Occurrence& occurrence)
      : inquiry_(inquiry),
        decoder_(inquiry.decoder),
        id_(id),
        seen_(decoder_.configurations[id]),
        vertex_(decoder_.vertices[seen_.vertex]),
        occurrence_(occurrence),
        same_state_(fault_comp(id, inquiry.ppdg)),
        same_context_(fault_comp_converse(id, inquiry.ppdg)) {
    for (const ConfigurationId other : vertex_.configurations) {
      if (inquiry.ppdg.count(other) > 0) learned_.push_back(other);
    }
    std::ranges::stable_sort(learned_, std::greater(),
                             [&](ConfigurationId other) { return inquiry.ppdg.count(other); });
  }

  std::vector<std::string> sentences() const {
    if (inquiry_.passes_in_other_form(seen_.vertex)) {
      return {what_happened(Fact::state, seen_.state, ""),
              fmt::format(
                  "The line ran in {} too, but there its function was compiled differently.",
                  counted(inquiry_.passing.tests_with(Fact::line, vertex_.line), "passing test"))};
    }
    if (learned_.empty())
      return {what_happened(Fact::state, seen_.state, ""), "No passing test got here."};
    if (same_state_.empty()) return {what_happened(Fact::state, seen_.state, ""), other_states()};
    if (inquiry_.ppdg.count(id_) == 0) return other_contexts();
    const Configuration* usual = &decoder_.configurations[learned_.front()];
    const bool context_matters = inquiry_.passing.tests_with(Fact::configuration, id_) <
                                 inquiry_.passing.tests_with(Fact::state, seen_.state);
    if (!context_matters)
      return {what_happened(Fact::state, seen_.state, ""), how_common(Fact::state, seen_.state)};
    return {what_happened(Fact::configuration, id_,
                          context(seen_, usual->context != seen_.context ? usual : nullptr)),
            how_common(Fact::configuration, id_)};
  }

  /// The failing row, then other states under the same parents, then the same state under others.
  std::vector<Behaviour> table() const {
    std::vector<ConfigurationId> rows{id_};
    const auto add = [&](const std::vector<ConfigurationId>& candidates) {
      const std::size_t most = rows.size() + most_rows_of_a_kind;
      for (const ConfigurationId row : candidates) {
        if (rows.size() < most && std::ranges::find(rows, row) == rows.end()) rows.push_back(row);
      }
    };
    add(same_context_);
    add(same_state_);
    if (rows.size() == 1) add(learned_);
    Ppdg failing(decoder_);
    for (const Visit& visit : occurrence_.failure->trace.visits) {
      const Meaning& meaning = decoder_.meaning(visit.observation);
      if (meaning.routine == vertex_.routine) failing.learn(visit.observation, visit.count);
    }
    // Parents on which all the rows agree would only hide the ones that differ.
    std::vector<std::string> common = context_phrases(decoder_, seen_);
    for (const ConfigurationId row : rows) {
      const std::vector<std::string> own = context_phrases(decoder_, decoder_.configurations[row]);
      std::erase_if(common, [&](const std::string& phrase) {
        return std::ranges::find(own, phrase) == own.end();
      });
    }
    if (common.size() < most_phrases) common.clear();
    std::vector<Behaviour> table;
    for (const ConfigurationId row : rows) {
      std::vector<std::string> phrases = context_phrases(decoder_, decoder_.configurations[row]);
      std::erase_if(phrases, [&](const std::string& phrase) {
        return std::ranges::find(common, phrase) != common.end();
      });
      table.push_back({state(row), listed(phrases, most_phrases), failing.count(row),
                       inquiry_.ppdg.count(row), inquiry_.ppdg.probability(row), row == id_});
    }
    return table;
  }

 private:
  std::string state(ConfigurationId id) const {
    return state_phrase(*vertex_.function, vertex_.node(),
                        decoder_.state_of(decoder_.configurations[id]));
  }

  std::string context(const Configuration& configuration, const Configuration* unlike) const {
    return listed(context_phrases(decoder_, configuration, unlike), most_phrases);
  }

  /// A predicate's context is where its operands came from, which is not a clause.
  std::string when(const std::string& context) const {
    const bool is_origin = vertex_.node().predicate && vertex_.node().control_parents.empty() &&
                           context.find(" from ") != std::string::npos;
    return fmt::format("{} {}", is_origin ? "with" : "when", context);
  }

  std::string what_happened(Fact kind, std::uint32_t id, const std::string& context) const {
    const Node& node = vertex_.node();
    const std::string own = state(id_);
    std::string what = node.predicate ? own + " here"
                       : own == "ran" ? "This ran"
                                      : "This ran with " + own;
    const bool shows_more = node.predicate && node.predicate->kind != Predicate::Kind::identity;
    if (shows_more && !occurrence_.compared.empty())
      what += fmt::format(" ({})", listed(occurrence_.compared));
    if (!context.empty()) what += ", " + when(context) + ",";
    return fmt::format(
        "{} in {}.", what,
        share_phrase(inquiry_.failing.tests_with(kind, id), inquiry_.failing.tests(), "failing"));
  }

  /// The distinct states among `configurations`, commonest first, but for the suspicious one.
  std::string states_among(const std::vector<ConfigurationId>& configurations) const {
    std::vector<std::pair<std::string, std::uint64_t>> totals;
    for (const ConfigurationId other : configurations) {
      if (decoder_.configurations[other].state == seen_.state) continue;
      const std::string phrase = state(other);
      auto total = std::ranges::find(totals, phrase, [](const auto& entry) { return entry.first; });
      if (total == totals.end()) total = totals.insert(total, {phrase, 0});
      total->second += inquiry_.ppdg.count(other);
    }
    std::ranges::stable_sort(totals, std::greater(),
                             [](const auto& entry) { return entry.second; });
    std::vector<std::string> phrases;
    phrases.reserve(totals.size());
    for (const auto& [phrase, count] : totals)
      phrases.push_back(fmt::format("{} ({})", after_had(phrase), times(count)));
    return listed(phrases, 2, "or");
  }

  std::string passing_here() const {
    const std::uint32_t count = inquiry_.passing.tests_with(Fact::vertex, seen_.vertex);
    return count == 1 ? "the one passing test that got here"
                      : fmt::format("the {} passing tests that got here", count);
  }

  std::string other_states() const {
    return fmt::format("That never happened in {}, which had {}.", passing_here(),
                       states_among(learned_));
  }

  /// The passing configuration with the same state whose parents differ least.
  const Configuration& nearest() const {
    return decoder_
        .configurations[*std::ranges::min_element(same_state_, {}, [&](ConfigurationId other) {
          return context_phrases(decoder_, seen_, &decoder_.configurations[other]).size();
        })];
  }

  std::vector<std::string> other_contexts() const {
    const Configuration& usual = nearest();
    std::vector<std::string> said{what_happened(Fact::configuration, id_, context(seen_, &usual))};
    if (!same_context_.empty()) {
      said.push_back(
          fmt::format("In that situation passing tests had {}.", states_among(same_context_)));
    }
    const std::string instead = context(usual, &seen_);
    said.push_back(fmt::format("{} did this only in other situations{}.",
                               same_context_.empty() ? "Passing tests" : "They",
                               instead.empty() ? "" : ", such as " + when(instead)));
    return said;
  }

  std::string how_common(Fact kind, std::uint32_t id) const {
    const std::uint32_t same = inquiry_.passing.tests_with(kind, id);
    const std::uint32_t here = inquiry_.passing.tests_with(Fact::vertex, seen_.vertex);
    const std::string others = states_among(kind == Fact::state ? learned_ : same_context_);
    const std::string share = same == here && others.empty()
                                  ? share_phrase(same, inquiry_.passing.tests(), "passing")
                              : same == here ? passing_here()
                                             : fmt::format("{} of {}", same, passing_here());
    return fmt::format("The same happened in {}{}.", share,
                       others.empty() ? "" : "; otherwise passing tests had " + others);
  }

  const Inquiry& inquiry_;
  TraceDecoder& decoder_;
  ConfigurationId id_;
  const Configuration& seen_;
  const Vertex& vertex_;
  const Occurrence& occurrence_;
  std::vector<ConfigurationId> same_state_;
  std::vector<ConfigurationId> same_context_;
  std::vector<ConfigurationId> learned_;  ///< All that passing tests had here, commonest first.
};

std::string origins_sentence(const Occurrence& occurrence, const std::string& file,
                             const TraceDecoder& decoder) {
  std::vector<std::string> clauses;
  for (const Origin& origin : occurrence.origins) {
    std::vector<std::string> places;
    for (const VertexId writer : origin.writers) {
      std::string place = place_phrase(decoder.vertices[writer].location(), file);
      if (std::ranges::find(places, place) == places.end()) places.push_back(std::move(place));
    }
    if (clauses.size() == most_phrases) break;
    if (origin.from_caller) {
      clauses.push_back(origin.name + " came from the caller");
    } else if (!places.empty()) {
      const bool after_same =
          !clauses.empty() && clauses.front().find("written") != std::string::npos;
      clauses.push_back(fmt::format("{}{} at {}", origin.name,
                                    after_same ? "" : " was last written",
                                    listed(places, 2, "or")));
    }
  }
  return clauses.empty() ? "" : fmt::format("{}.", fmt::join(clauses, "; "));
}

std::string values_sentence(const Occurrence& occurrence) {
  std::vector<std::string> clauses;
  clauses.reserve(occurrence.values.size());
  for (const ShownValue& shown : occurrence.values)
    clauses.push_back(shown.name + " was " + shown.value);
  const Failure& failure = *occurrence.failure;
  const char* when = failure.trace.visits[occurrence.visit].count > 1 ? "The first time in" : "In";
  return clauses.empty() ? "" : fmt::format("{} {}, {}.", when, failure.name, listed(clauses));
}

}  // namespace

const Course& Explainer::course_of(const Failure& failure) {
  const auto known = std::ranges::find(inquiry_.courses, &failure, &Course::failure);
  if (known != inquiry_.courses.end()) return *known;
  return other_courses_.try_emplace(&failure, failure, inquiry_.passing, inquiry_.decoder)
      .first->second;
}

Explanation Explainer::explain(const RankedLine& line) {
  TraceDecoder& decoder = inquiry_.decoder;
  const Occurrence occurrence = find_occurrence(inquiry_, line);
  const Failure& failure = *occurrence.failure;
  Explanation explanation{.values = occurrence.values};
  const auto say = [&](std::string sentence) {
    if (!sentence.empty()) explanation.sentences.push_back(std::move(sentence));
  };

  auto [remarks, leads] = fusion_ != nullptr ? fusion_->remarks(line.line) : Fusion::Remarks();
  // Editors show the first sentence alone, so a reason that outweighs the comparison leads.
  if (leads) say(std::exchange(remarks.front(), ""));
  if (line.configuration) {
    const Comparison comparison(inquiry_, *line.configuration, occurrence);
    for (std::string& sentence : comparison.sentences()) say(std::move(sentence));
    explanation.behaviours = comparison.table();
  } else {
    say(fmt::format("This was begun and never finished in {}; {} ran the line.",
                    share_phrase(inquiry_.failing.tests_with(Fact::vertex, line.vertex),
                                 inquiry_.failing.tests(), "failing"),
                    share_phrase(inquiry_.passing.tests_with(Fact::line, line.line),
                                 inquiry_.passing.tests(), "passing")));
  }
  if (occurrence.values.size() > occurrence.compared.size() ||
      !decoder.vertices[line.vertex].node().predicate) {
    say(values_sentence(occurrence));
  }
  say(origins_sentence(occurrence, decoder.lines[line.line].file, decoder));
  for (std::string& remark : remarks) say(std::move(remark));

  add_chain(explanation, occurrence, line.vertex, course_of(failure), decoder);
  explanation.execution = {failure.name,
                           decoder.catalog()[failure.trace.visits[occurrence.visit].observation]};
  return explanation;
}

}  // namespace culprit
