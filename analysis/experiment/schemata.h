// Weaves many changes into one text, in which each is chosen at run time (Untch, Offutt and
// Harrold, ISSTA 1993). All that is added stays on the line of its slot, so no line moves.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "analysis/experiment/rebuilder.h"
#include "analysis/program/proposal.h"
#include "analysis/runtime/trial/trial_format.h"

namespace culprit::experiment {

class Schemata {
 public:
  /// `sources` must have the files of all proposals.
  explicit Schemata(const Texts& sources) : sources_(sources) {}

  void add(const Proposal& proposal);

  /// Compiles a unit with its files woven, leaving out whatever the compiler rejects. Thread-safe.
  std::optional<fs::path> compile(UnitKey unit, Rebuilder& rebuilder, const std::stop_token& stop);

  /// Absent if a part of the proposal was left out.
  std::optional<std::vector<CulpritChoice>> choices_for(const Proposal& proposal) const;
  std::optional<CulpritChoice> choice_for(const std::string& file, const Variant& variant) const;
  std::uint32_t slot_count() const { return slots_ + 1; }

 private:
  struct Choice {
    std::uint32_t number = 0;
    bool is_rejected = false;
  };
  struct Place {
    Slot slot;
    std::uint32_t number = 0;
    std::map<std::string, Choice> variants;
  };
  /// A part of a woven text. Without a choice, it is all of the place.
  struct Region {
    std::size_t begin = 0;
    std::size_t end = 0;
    Place* place = nullptr;
    Choice* choice = nullptr;
  };
  struct Woven {
    std::string text;
    std::vector<Region> regions;
    std::vector<Range> functions{};
  };
  using Variants = std::vector<std::pair<const std::string, Choice>*>;

  void add(const std::string& file, const Variant& variant);
  Woven weave(const std::string& file);
  static void weave_place(Place& place, std::string_view original, Woven& woven);
  static void weave_choice(Place& place, std::span<const Variants::value_type> variants,
                           Woven& woven);
  static bool reject_within(const Woven& woven, std::size_t first, std::size_t last,
                            bool only_innermost);
  static bool reject(std::string_view errors, const std::map<std::string, Woven>& by_path);

  const Texts& sources_;
  std::map<std::string, std::map<std::pair<std::uint32_t, Slot::Kind>, Place>> files_;
  std::uint32_t slots_ = 0;
  std::mutex mutex_;
};

}  // namespace culprit::experiment
