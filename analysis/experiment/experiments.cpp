// The search: rounds of growing size, with the suspects ranked anew between them.
#include "analysis/experiment/experiments.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "analysis/experiment/round.h"
#include "analysis/experiment/unit_choice.h"
#include "analysis/experiment/verification.h"
#include "analysis/runner/build/state_file.h"
#include "analysis/support/text.h"

namespace culprit {
namespace {

using namespace experiment;
using Standing = Cure::Standing;

constexpr std::array round_sizes = {1500U, 5000U, 15'000U, 30'000U};
/// Of what is left of the budget, the share that compiling for one round may take.
constexpr double share_for_compiling = 0.2;
constexpr std::size_t own_builds_in_a_round = 12;
constexpr std::size_t most_verifications = 24;
constexpr std::size_t suspects_to_verify = 5;
constexpr std::uint32_t milliseconds_between_reports = 3000;

Diagnosis rank(const Specimen& specimen, const Findings* findings) {
  Evidence evidence = specimen.evidence;
  evidence.findings = findings;
  const DiagnosisOptions& given = specimen.options;
  return diagnose(
      evidence,
      {.model = given.model, .explained = 0, .dismissed = given.dismissed, .focus = given.focus});
}

std::string sandbox_note(const NoSandbox& error) {
  return fmt::format(
      "There were no experiments, since changed code is run only in a sandbox, and none could be "
      "made: {}. {}",
      error.what(), error.remedy());
}

class Search {
 public:
  Search(Laboratory& lab, const Diagnosis& first, const Effort& effort,
         const OnFindings& on_findings)
      : lab_(lab),
        on_findings_(on_findings),
        corrector_(lab.specimen.evidence.program, lab.specimen.options.model),
        agenda_(lab.suite, effort.uses_corrections ? &corrector_ : nullptr) {
    agenda_.weigh(first);
  }

  /// Returns whether nothing worthwhile is left.
  bool explore() try {
    for (std::size_t round = 0;; ++round) {
      const bool has_asked = gather_proposals(round);
      if (!run_round(round) && !has_asked) return true;
      if (!obstacle_.empty() && lab_.ledger.experiments() == 0 && round > 0) return true;
      const Findings findings = lab_.ledger.findings();
      agenda_.weigh(rank(lab_.specimen, &findings));
      report(0);
    }
  } catch (const Cancelled&) {
    return false;
  }

  /// Makes sure of the best fix of each of the first suspects.
  void verify_best() try {
    while (!lab_.ledger.fixes(Standing::unverified).empty() &&
           verifications_ < most_verifications) {
      const Findings findings = lab_.ledger.findings();
      const std::vector<Suspect> suspects = rank(lab_.specimen, &findings).suspects;
      std::vector<Ledger::Entry> wanted;
      for (const Suspect& suspect : suspects | std::views::take(suspects_to_verify)) {
        if (suspect.fixes.empty() || suspect.fixes.front().verified) continue;
        for (const Ledger::Entry& fix : lab_.ledger.fixes(Standing::unverified)) {
          if (fix.cure.change.edits == suspect.fixes.front().edits && is_first_attempt(fix))
            wanted.push_back(fix);
        }
      }
      if (wanted.empty()) return;
      lab_.for_each(
          wanted.size(), lab_.budget.for_all(), [&](const Worker& worker, std::size_t index) {
            verify(lab_, worker, wanted[index], wanted.size() == 1 ? lab_.budget.jobs() : 1);
          });
    }
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the rest stays unverified.
  }

  const std::string& obstacle() const { return obstacle_; }

 private:
  double allowance() const { return share_for_compiling * lab_.budget.left(); }

  bool gather_proposals(std::size_t round) {
    auto wishes = agenda_.wishes(round, least_value_);
    std::map<SourceLine, double> values;
    for (const auto& [line, breadth] : wishes) values[line] = agenda_.line(line).weight;
    const Cover cover = choose_units(lab_, values, allowance());
    ProposalRequest request{.root = lab_.rebuilder.root(), .misprints = lab_.suite.misprints};
    std::erase_if(wishes, [&](const auto& wish) { return !cover.lines.contains(wish.first); });
    for (const SourceLine& line : cover.lines) {
      if (request.files.empty() || request.files.back().path != line.file)
        request.files.push_back(agenda_.request_for(line.file, wishes));
    }

    std::vector<std::vector<Proposal>> answers(cover.units.size());
    lab_.for_each(
        cover.units.size(), lab_.budget.for_search(), [&](const Worker& worker, std::size_t index) {
          ProposalRequest own = request;
          own.answer_path = lab_.rebuilder.new_path();
          const fs::path path = lab_.rebuilder.new_path();
          write_file(path, encode(own));
          const fs::path plugin = plugin_path().replace_filename("libculprit_proposer.so");
          lab_.rebuilder.examine(
              cover.units[index],
              {"-fplugin=" + plugin.native(), "-fplugin-arg-proposer-" + path.native()},
              worker.stop);
          if (!fs::exists(own.answer_path)) {
            lab_.ledger.add_note(fmt::format(
                "Culprit could not work out changes in {}, so it has had no experiments.",
                lab_.rebuilder.unit(cover.units[index]).source));
          }
          answers[index] =
              load_state<std::vector<Proposal>>(own.answer_path).value_or(std::vector<Proposal>());
          fs::remove(own.answer_path);
        });
    for (std::vector<Proposal>& answer : answers) agenda_.add(std::move(answer));
    return !wishes.empty();
  }

  /// Returns false if there was nothing to try.
  bool run_round(std::size_t round) {
    std::vector<Experiment> woven =
        agenda_.next(round_sizes.at(std::min(round, round_sizes.size() - 1)), least_value_);
    if (woven.empty()) return false;
    const auto unwoven = std::ranges::stable_partition(
        woven, [](const Experiment& each) { return !each.idea->proposal.variants.empty(); });
    const std::vector<Experiment> own_builds(unwoven.begin(), unwoven.end());
    woven.erase(unwoven.begin(), unwoven.end());

    std::map<SourceLine, double> values;
    for (const Experiment& each : woven) values[each.idea->proposal.change.line] += each.value;
    const Cover cover = choose_units(lab_, values, allowance());
    std::erase_if(woven, [&](const Experiment& each) {
      return !cover.lines.contains(each.idea->proposal.change.line);
    });
    if (!woven.empty()) {
      Round batch(lab_, std::move(woven), cover.units);
      if (obstacle_.empty()) obstacle_ = batch.obstacle();
      batch.run([&](const Experiment& each) { return is_worthwhile(each); },
                [&](const Worker& worker, const Ledger::Entry& fix) { consider(worker, fix); });
    }
    if (round > 0) try_own_builds(own_builds);
    return true;
  }

  /// These cost a thousand runs each, so they are a last resort, and only the likeliest are tried.
  void try_own_builds(const std::vector<Experiment>& experiments) {
    std::vector<Experiment> chosen;
    double cost = 0;
    for (const Experiment& each : experiments) {
      each.finish();
      if (chosen.size() == own_builds_in_a_round || least_value_ > 0 ||
          lab_.ledger.experiments() == 0)
        continue;
      cost += cost_of_compiling(lab_, each.idea->proposal.change);
      if (cost < 2 * allowance()) chosen.push_back(each);
    }
    lab_.for_each(
        chosen.size(), lab_.budget.for_search(), [&](const Worker& worker, std::size_t index) {
          if (least_value_ > 0) return;
          const Ledger::Entry entry{{.change = chosen[index].idea->proposal.change},
                                    chosen[index].value,
                                    lab_.ledger.count_experiment()};
          const bool is_fix = verify(lab_, worker, entry, 1);
          lab_.ledger.add_effect(entry.cure.change, is_fix ? Effect::cured : Effect::changed);
          if (is_fix) note_verified(entry);
        });
  }

  bool is_worthwhile(const Experiment& experiment) {
    report(milliseconds_between_reports);
    const Idea& idea = *experiment.idea;
    return experiment.value > least_value_ &&
           !lab_.ledger.has_better_fixes(idea.proposal.change.line, idea.line->weight * idea.prior);
  }

  bool is_first_attempt(const Ledger::Entry& fix) {
    const std::scoped_lock lock(mutex_);
    const bool is_first =
        attempted_.emplace(fix.cure.change.line.file, fix.cure.change.edits).second;
    verifications_ += is_first ? 1 : 0;
    return is_first;
  }

  /// Verifies a fix at once if it would be the best so far, and that is quick enough.
  void consider(const Worker& worker, const Ledger::Entry& fix) {
    constexpr double share_for_verifying = 0.45;
    const double cost = cost_of_verifying(lab_, fix.cure.change);
    lab_.budget.reserve(3 * cost * lab_.budget.jobs());
    if (fix.value <= best_value_ ||
        spent_verifying_ + (cost * lab_.budget.jobs()) >
            share_for_verifying * lab_.budget.total() ||
        verifications_ >= most_verifications - suspects_to_verify || !is_first_attempt(fix)) {
      return;
    }
    spent_verifying_ += cost_of_compiling(lab_, fix.cure.change);
    if (verify(lab_, {worker.sandbox, lab_.budget.for_all()}, fix, 1)) note_verified(fix);
    report(0);
  }

  /// What is much less likely than a verified fix is not worth the wait. The more tests stand
  /// behind the fix, the sooner the search ends. A single failing test is cured by chance most
  /// often.
  void note_verified(const Ledger::Entry& fix) {
    constexpr double with_no_tests = 1000;
    constexpr double with_many_tests = 20;
    constexpr double chance_of_one_cure = 9;
    const LineFacts& facts = lab_.suite.lines.at(fix.cure.change.line);
    const auto passing = static_cast<double>(facts.passing.size());
    const auto failing = static_cast<double>(facts.failing.size());
    const double reach = std::max(with_many_tests, with_no_tests / std::sqrt(1 + (4 * passing))) *
                         (1 + (chance_of_one_cure / (failing * failing)));
    const std::scoped_lock lock(mutex_);
    best_value_ = std::max(best_value_.load(), fix.value);
    if (lab_.suite.groups.size() == 1)
      least_value_ = std::max(least_value_.load(), fix.value / reach);
  }

  void report(std::uint32_t pause) {
    const std::unique_lock lock(reporting_, std::try_to_lock);
    if (!lock || lab_.budget.elapsed_milliseconds() < reported_at_ + pause ||
        lab_.ledger.revision() == reported_revision_)
      return;
    reported_revision_ = lab_.ledger.revision();
    const auto silence = lab_.budget.silence();
    on_findings_(lab_.ledger.findings());
    reported_at_ = lab_.budget.elapsed_milliseconds();
  }

  Laboratory& lab_;
  const OnFindings& on_findings_;
  Corrector corrector_;
  Agenda agenda_;
  std::string obstacle_;
  std::mutex mutex_;
  std::set<std::pair<std::string, std::vector<Edit>>> attempted_;
  std::atomic<std::size_t> verifications_ = 0;
  std::atomic<double> spent_verifying_ = 0;
  std::atomic<double> best_value_ = 0;
  std::atomic<double> least_value_ = 0;
  std::mutex reporting_;
  std::uint32_t reported_at_ = 0;
  std::uint32_t reported_revision_ = 0;
};

}  // namespace

Findings run_experiments(const Specimen& specimen, const Effort& effort,
                         const OnFindings& on_findings, const Monitor& monitor) {
  Ledger ledger;
  Budget budget(effort, monitor,
                [&] { return counted(ledger.experiments(), "change") + " tried"; });
  const Diagnosis first = rank(specimen, nullptr);
  bool is_finished = true;
  if (!first.suspects.empty()) {
    try {
      Laboratory lab(specimen, first, budget, ledger);
      Search search(lab, first, effort, on_findings);
      is_finished = search.explore();
      if (!monitor.stop.stop_requested()) search.verify_best();
      if (ledger.experiments() == 0 && !search.obstacle().empty()) {
        ledger.add_note(fmt::format("There were no experiments, since {}.", search.obstacle()));
      } else if (ledger.experiments() == 0 && !is_finished) {
        ledger.add_note(
            "The time for experiments ran out before the first was compiled. Raise --budget.");
      }
    } catch (const NoSandbox& error) {
      ledger.add_note(sandbox_note(error));
      is_finished = false;
    } catch (const std::runtime_error& error) {
      // Such as a full disk. The diagnosis from the traces is still worth having.
      ledger.add_note(fmt::format("The experiments ended early: {}.", error.what()));
      is_finished = false;
    }
  }
  monitor.throw_if_cancelled();
  Findings findings = ledger.findings();
  findings.finished = is_finished;
  findings.milliseconds = budget.elapsed_milliseconds();
  return findings;
}

Findings verify_findings(const Specimen& specimen, const Findings& findings,
                         const OnFindings& on_findings, const Monitor& monitor) {
  Ledger ledger(findings);
  const auto so_far = [&] {
    Findings now = ledger.findings();
    now.finished = findings.finished;
    now.focus = findings.focus;
    now.milliseconds = findings.milliseconds;
    return now;
  };
  std::vector<Fix> fixes;
  for (const Suspect& suspect : rank(specimen, &findings).suspects) {
    std::ranges::copy_if(suspect.fixes, std::back_inserter(fixes),
                         [](const Fix& fix) { return !fix.verified; });
  }
  std::atomic<std::size_t> done = 0;
  Budget budget({.seconds = INFINITY}, monitor,
                [&] { return fmt::format("verifying fix {} of {}", done + 1, fixes.size()); });
  Laboratory lab(specimen, rank(specimen, nullptr), budget, ledger);
  for (const Fix& fix : fixes) {
    for (const Ledger::Entry& entry : ledger.fixes(Standing::unverified)) {
      if (entry.cure.change.line.file != fix.file || entry.cure.change.edits != fix.edits) continue;
      lab.for_each(1, budget.for_all(), [&](const Worker& worker, std::size_t) {
        verify(lab, worker, entry, budget.jobs());
      });
      const auto silence = budget.silence();
      on_findings(so_far());
    }
    done = std::min(done + 1, fixes.size() - 1);
  }
  return so_far();
}

}  // namespace culprit
