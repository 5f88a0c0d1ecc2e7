#include "analysis/evaluation/paper.h"

#include <algorithm>

#include "analysis/evaluation/statistics.h"
#include "analysis/evidence/spectrum.h"
#include "analysis/ppdg/rank_cp.h"
#include "analysis/support/stopwatch.h"

namespace culprit::evaluation {
namespace {

class Study {
 public:
  Study(const Evidence& evidence, const Scorer& scorer) : evidence_(evidence), scorer_(scorer) {}

  PaperMeasures carry_out(const Diagnosis& fused) {
    const Ppdg ppdg = learn();
    for_each_trace(false, [&](const Trace& trace) { passing_.add_test(trace); });
    for_each_trace(true, [&](const Trace& trace) { failing_.add_test(trace); });
    measures_.nodes = decoder_.vertices.size();
    find_faulty_nodes();
    rank_by_rank_cp(ppdg);
    rank_by_tarantula();
    rank_by_lines(fused.suspects);
    return measures_;
  }

 private:
  void for_each_trace(bool failing, const auto& take) const {
    for (const auto& result : evidence_.results) {
      if (evidence_.stop.stop_requested()) throw Cancelled();
      const Verdict verdict = result.test.verdict;
      if (!result.trace || (failing ? !is_failure(verdict) : verdict != Verdict::passed)) continue;
      take(unpack(*result.trace, evidence_.catalog.size()));
    }
  }

  Ppdg learn() {
    const Stopwatch stopwatch(CLOCK_THREAD_CPUTIME_ID);
    for (const auto& [id, function] : evidence_.program.functions) {
      if (function->role == Role::product) decoder_.first_vertex(*function);
    }
    BatchLearner learner;
    for_each_trace(false, [&](const Trace& trace) { learner.add(trace); });
    Ppdg ppdg = learner.finish(decoder_);
    measures_.learning_seconds = stopwatch.seconds();
    return ppdg;
  }

  void find_faulty_nodes() {
    std::deque<Location> locations;
    std::vector<const Location*> listed;
    for (VertexId id = 0; id < decoder_.vertices.size(); ++id) {
      if (failing_.tests_with(Fact::vertex, id) == 0) continue;
      reached_.push_back(id);
      listed.push_back(&locations.emplace_back(decoder_.vertices[id].location()));
    }
    const std::vector<bool> faulty = scorer_.faulty_among(listed);
    faulty_.resize(decoder_.vertices.size());
    for (std::size_t i = 0; i < reached_.size(); ++i) faulty_[reached_[i]] = faulty[i];
  }

  double examined(double rank) const {
    return std::min(rank, static_cast<double>(measures_.nodes));
  }

  void rank_by_rank_cp(const Ppdg& ppdg) {
    std::vector<double> ranks;
    const Stopwatch stopwatch(CLOCK_THREAD_CPUTIME_ID);
    for_each_trace(true, [&](const Trace& trace) {
      const std::vector<RankedNode> nodes = rank_cp(trace, ppdg);
      const auto first =
          std::ranges::find_if(nodes, [&](const RankedNode& node) { return faulty_[node.vertex]; });
      ranks.push_back(
          examined(first == nodes.end() ? missed : static_cast<double>(first - nodes.begin() + 1)));
    });
    if (ranks.empty()) ranks.push_back(examined(missed));
    measures_.rank_cp_seconds = stopwatch.seconds() / static_cast<double>(ranks.size());
    measures_.best = std::ranges::min(ranks);
    measures_.worst = std::ranges::max(ranks);
    measures_.median = median(ranks);
  }

  void rank_by_lines(const std::vector<Suspect>& suspects) {
    std::map<SourceLine, double> nodes;
    for (const VertexId id : reached_) ++nodes[decoder_.lines[decoder_.vertices[id].line]];
    const std::vector<bool> faulty = scorer_.faulty_among(suspects);
    double rank = 1;
    std::size_t i = 0;
    for (; i < suspects.size() && !faulty[i]; ++i)
      rank += nodes[{suspects[i].location.file, suspects[i].line()}];
    measures_.fused = examined(i < suspects.size() ? rank : missed);
  }

  void rank_by_tarantula() {
    const Stopwatch stopwatch(CLOCK_THREAD_CPUTIME_ID);
    std::vector<Scored> nodes;
    nodes.reserve(reached_.size());
    for (const VertexId id : reached_) {
      nodes.push_back({tarantula(counts_of(Fact::vertex, id, failing_, passing_)), faulty_[id]});
    }
    std::ranges::sort(nodes, std::greater(), &Scored::score);
    measures_.tarantula_seconds = stopwatch.seconds();
    const TiedRank rank = rank_by_score(nodes);
    measures_.tarantula = examined(rank.expected);
    measures_.tarantula_worst_tie = examined(rank.worst);
  }

  const Evidence& evidence_;
  const Scorer& scorer_;
  TraceDecoder decoder_{evidence_.program, evidence_.catalog};
  Spectrum passing_{decoder_};
  Spectrum failing_{decoder_};
  std::vector<VertexId> reached_;  ///< By a failing test.
  std::vector<bool> faulty_;       ///< By vertex.
  PaperMeasures measures_;
};

}  // namespace

PaperMeasures measure_as_in_paper(const Evidence& evidence, const Scorer& scorer,
                                  const Diagnosis& fused) {
  return Study(evidence, scorer).carry_out(fused);
}

}  // namespace culprit::evaluation
