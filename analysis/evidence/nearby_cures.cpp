// A change that cures a test often stands beside the fault and makes up for it, and code that is
// missing can be found in no other way.
#include <map>

#include "analysis/evidence/kinds.h"
#include "analysis/evidence/places.h"

namespace culprit {
namespace {

using Kind = Dependence::Kind;

class Neighbourhood {
 public:
  Neighbourhood(const Inquiry& inquiry, SignalTable& table)
      : inquiry_(inquiry), table_(table), strengths_(inquiry.decoder.lines.size()) {
    for (const LineId line : inquiry.lines) {
      const auto own = [&](Signal signal) { return table.get(line, signal); };
      // Any edit that cures says something, one that breaks nothing more, and a fix most.
      const double by_edit = (own(Signal::edit_cures) + own(Signal::best_edit)) / 3;
      const double by_force = std::max(
          {own(Signal::forcing_cures), own(Signal::one_flip_cures), own(Signal::one_change_cures)});
      strengths_[line] = std::max(by_edit, by_force / 3) + (own(Signal::fixed) / 3);
      if (strengths_[line] > 0) cured_.push_back(line);
      total_mass_ += mass(line);
      file_masses_[inquiry.decoder.lines[line].file] += mass(line);
      fixes_ += own(Signal::fixed);
    }
  }

  void add_places() {
    const Places by_strength(cured_, [&](LineId line) { return strengths_[line]; });
    const auto time = [&](LineId line) {
      return inquiry_.courses.front().first_visit.get(inquiry_.line_vertex[line]);
    };
    const Places by_time(cured_, time);
    for (const LineId line : cured_) {
      const double lateness = by_time.of(time(line));
      const double earliness = static_cast<double>(cured_.size() + 1) - lateness;
      table_.set(line, Signal::cure_place, 1 / std::sqrt(by_strength.of(strengths_[line])));
      table_.set(line, Signal::cure_mass, share_of(mass(line)));
      table_.set(line, Signal::latest_cure, strengths_[line] / lateness);
      table_.set(line, Signal::earliest_cure, strengths_[line] / earliness);
      table_.set(line, Signal::sole_fix, table_.get(line, Signal::fixed) / std::max(fixes_, 1.0));
    }
  }

  void add_function(const std::vector<LineId>& lines) {
    constexpr std::size_t reach = 6;
    double strongest = 0;
    double cured = 0;
    double fixes = 0;
    double masses = 0;
    double alters = 0;
    double progress = 0;
    for (const LineId line : lines) {
      masses += mass(line);
      alters = std::max(alters, table_.get(line, Signal::alters));
      progress = std::max(progress, table_.get(line, Signal::progress_share));
      strongest = std::max(strongest, strengths_[line]);
      cured += strengths_[line] > 0 ? 1 : 0;
      fixes += table_.get(line, Signal::fixed);
    }
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const LineId line = lines[i];
      table_.set(line, Signal::cure_in_function, strongest);
      table_.set(line, Signal::cure_mass_of_function, share_of(masses));
      table_.set(line, Signal::cure_mass_of_file,
                 share_of(file_masses_[inquiry_.decoder.lines[line].file]));
      table_.set(line, Signal::function_alters, alters);
      table_.set(line, Signal::function_progress, progress);
      table_.set(line, Signal::fix_in_function, fixes / std::max(fixes_, 1.0));
      table_.set(line, Signal::fix_elsewhere, fixes_ > 0 && table_.get(line, Signal::fixed) == 0);
      table_.set(line, Signal::cured_share_of_function,
                 cured / static_cast<double>(lines.size() + 1));
      for (std::size_t step = 1; step <= reach && i + step < lines.size(); ++step) {
        pass(line, lines[i + step], Signal::cure_before, Signal::cure_after,
             1 / static_cast<double>(step));
      }
    }
  }

  void add_dependence(const Dependence& dependence) {
    const LineId from = inquiry_.line_of(dependence.from);
    const LineId to = inquiry_.line_of(dependence.to);
    if (from == to) return;
    if (dependence.kind == Kind::control) {
      pass(from, to, Signal::under_cure, Signal::over_cure, 1);
    } else if (dependence.kind == Kind::call) {
      pass(from, to, Signal::called_by_cure, Signal::calls_cure, 1);
    } else {
      pass(from, to, Signal::uses_cure, Signal::feeds_cure, 1);
    }
  }

 private:
  /// Where many lines cure, each says less.
  double mass(LineId line) const { return strengths_[line] * strengths_[line]; }
  double share_of(double mass) const { return std::sqrt(mass / total_mass_); }

  void pass(LineId first, LineId second, Signal forward, Signal backward, double share) {
    table_.raise(second, forward, share * strengths_[first]);
    table_.raise(first, backward, share * strengths_[second]);
  }

  const Inquiry& inquiry_;
  SignalTable& table_;
  std::vector<double> strengths_;  ///< By line, from 0 to 1.
  std::vector<LineId> cured_;
  double fixes_ = 0;
  double total_mass_ = 0.05;  ///< So that a lone weak cure is not everything.
  std::map<std::string_view, double> file_masses_;
};

}  // namespace

void add_nearby_cures(const Inquiry& inquiry, SignalTable& table) {
  Neighbourhood neighbourhood(inquiry, table);
  neighbourhood.add_places();
  for (const std::vector<LineId>& lines : inquiry.functions) neighbourhood.add_function(lines);
  for (const Course& course : inquiry.courses) {
    for (const Dependence& dependence : course.dependences)
      neighbourhood.add_dependence(dependence);
  }
}

}  // namespace culprit
