// The kinds of evidence. Each has a file of its own, and fills in its own signals.
#pragma once

#include "analysis/evidence/inquiry.h"
#include "analysis/evidence/signals.h"

namespace culprit {

/// Spectra over lines, functions, states and configurations, and RankCP.
void add_spectra(const Inquiry& inquiry, SignalTable& table);
/// Dependences across functions: through memory and arguments. Results are part of the slice.
void add_crossings(const Inquiry& inquiry, SignalTable& table);
/// Signs, zeros, null pointers, NaN, wrap-around, and values outside the passing range.
void add_values(const Inquiry& inquiry, SignalTable& table);
/// Moves blame back along dependences from what is surprising.
void add_blame(const Inquiry& inquiry, SignalTable& table);
/// The slice back from the failed check, the first wrong byte of output or the crash.
void add_slice(const Inquiry& inquiry, SignalTable& table);
/// The stack of a crash or an exception, and the lines that a sanitizer or an assertion names.
void add_stack(const Inquiry& inquiry, SignalTable& table);
/// Words that a failing test shares with the code.
void add_names(const Inquiry& inquiry, SignalTable& table);
/// What sort of statement a line holds, and how often it ran.
void add_syntax(const Inquiry& inquiry, SignalTable& table);
/// What changing the line, or forcing it to behave otherwise, did to the tests.
void add_experiments(const Inquiry& inquiry, SignalTable& table);
/// The part of that which the lines around a cure get.
void add_nearby_cures(const Inquiry& inquiry, SignalTable& table);
/// The part that depends on how few lines and functions had the same effect.
void add_rare_effects(const Inquiry& inquiry, SignalTable& table);
/// What changed since a test last passed, and where its trace first departs from that run.
void add_history(const Inquiry& inquiry, SignalTable& table);

struct KindOfEvidence {
  EvidenceKind kind;
  std::string_view name;
  std::string_view label;  ///< For people.
  void (*add)(const Inquiry&, SignalTable&);
};

inline constexpr auto kinds_of_evidence = std::to_array<KindOfEvidence>({
    {EvidenceKind::spectra, "spectra", "contrast with passing tests", add_spectra},
    {EvidenceKind::crossings, "crossings", "flow between functions", add_crossings},
    {EvidenceKind::values, "values", "unusual values", add_values},
    {EvidenceKind::blame, "blame", "lines around it", add_blame},
    {EvidenceKind::slice, "slice", "nearness to the failure", add_slice},
    {EvidenceKind::stack, "stack", "stack", add_stack},
    {EvidenceKind::names, "names", "names", add_names},
    {EvidenceKind::syntax, "syntax", "kind of statement", add_syntax},
    {EvidenceKind::experiments, "experiments", "experiments", add_experiments},
    {EvidenceKind::history, "history", "recent changes", add_history},
});

/// The signals of the kinds that `without` names are unknown.
SignalTable gather_signals(const Inquiry& inquiry, const std::vector<std::string>& without);

}  // namespace culprit
