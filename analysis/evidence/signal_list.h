// The names of all signals, and the kind of evidence that each belongs to.
//
// Models know signals by these names. One whose meaning changes needs a new name.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace culprit {

enum class EvidenceKind {
  spectra,
  crossings,
  values,
  blame,
  slice,
  stack,
  names,
  syntax,
  experiments,
  history
};

// clang-format off
#define CULPRIT_SIGNALS(X) \
  X(spectra, tarantula) X(spectra, line_spectrum) X(spectra, spectrum_place) \
  X(spectra, failing_share) X(spectra, in_every_failure) X(spectra, only_in_failures) \
  X(spectra, necessary_gain) X(spectra, sufficient) X(spectra, peak) X(spectra, surprise_place) \
  X(spectra, new_state) X(spectra, new_configuration) X(spectra, one_sided) \
  X(spectra, function_spectrum) X(spectra, function_place) X(spectra, function_only_in_failures) \
  X(spectra, state_gain) X(spectra, configuration_gain) X(spectra, rank_cp) \
  X(spectra, early_surprise) \
  \
  X(crossings, flow_read_gain) X(crossings, flow_write_gain) X(crossings, caller_gain) \
  X(crossings, callers) X(crossings, called_by_test) \
  \
  X(values, value_gain) X(values, out_of_range) \
  \
  X(blame, used_by_surprise) X(blame, follows_surprise) X(blame, controls_surprise) \
  X(blame, enters_rare_code) X(blame, withholds_from_surprise) X(blame, beside_surprise) \
  X(blame, function_surprise) X(blame, function_peak) \
  \
  X(slice, in_slice) X(slice, near_failure) X(slice, at_failure) X(slice, recency) \
  X(slice, begun_late) X(slice, changed_late) X(slice, after_failure) X(slice, branch_not_taken) \
  \
  X(stack, stopped_here) X(stack, on_stack) X(stack, function_on_stack) X(stack, before_frame) \
  X(stack, in_message) \
  \
  X(names, named_by_test) X(names, function_named_by_test) X(names, file_named_by_test) \
  X(names, named_in_message) X(names, text_in_message) X(names, named_at_check) \
  X(names, called_at_check) \
  \
  X(syntax, is_condition) X(syntax, is_equality) X(syntax, is_ordering) X(syntax, is_compound) \
  X(syntax, is_step) X(syntax, is_declaration) X(syntax, is_jump) X(syntax, is_return) \
  X(syntax, is_call) X(syntax, fills_in) X(syntax, has_constant) X(syntax, has_arithmetic) \
  X(syntax, complexity) X(syntax, executions) X(syntax, function_lines) X(syntax, program_lines) \
  \
  /* These are unknown for a line that has had no experiment. */ \
  X(experiments, inert) X(experiments, no_effect) X(experiments, fatal) X(experiments, alters) \
  X(experiments, progress_share) X(experiments, progress) X(experiments, switches_off) \
  X(experiments, curing_share) X(experiments, edit_cures) X(experiments, best_edit) \
  X(experiments, harmless_edit) X(experiments, natural_edit) X(experiments, terminal_cures) \
  X(experiments, condition_cures) X(experiments, deletion_cures) X(experiments, insertion_cures) \
  X(experiments, fixed) X(experiments, verified) X(experiments, late_flip_cures) \
  X(experiments, forcing_share) X(experiments, edit_share) X(experiments, fix_support) \
  X(experiments, natural_fix) X(experiments, forcing_cures) X(experiments, one_flip_cures) \
  X(experiments, one_change_cures) X(experiments, branch_cures) X(experiments, operator_fix) \
  X(experiments, name_fix) \
  /* And these until there has been any. */ \
  X(experiments, tried) X(experiments, cure_place) X(experiments, sole_fix) \
  X(experiments, earliest_cure) X(experiments, latest_cure) X(experiments, cure_before) \
  X(experiments, cure_after) X(experiments, cure_in_function) X(experiments, fix_in_function) \
  X(experiments, cure_mass) X(experiments, cure_mass_of_function) \
  X(experiments, cure_mass_of_file) X(experiments, function_alters) \
  X(experiments, function_progress) X(experiments, fix_elsewhere) \
  X(experiments, cured_share_of_function) X(experiments, under_cure) X(experiments, over_cure) \
  X(experiments, uses_cure) X(experiments, feeds_cure) X(experiments, calls_cure) \
  X(experiments, called_by_cure) X(experiments, rare_cure) X(experiments, rare_progress) \
  X(experiments, rare_cure_in_function) X(experiments, rare_progress_in_function) \
  \
  X(history, changed) X(history, departs) X(history, leads_to_departure)
// clang-format on

#define CULPRIT_SIGNAL(kind, name) name,
enum class Signal : std::uint16_t { CULPRIT_SIGNALS(CULPRIT_SIGNAL) };
#undef CULPRIT_SIGNAL

#define CULPRIT_SIGNAL(kind, name) #name,
inline constexpr auto all_signal_names =
    std::to_array<std::string_view>({CULPRIT_SIGNALS(CULPRIT_SIGNAL)});
#undef CULPRIT_SIGNAL

#define CULPRIT_SIGNAL(kind, name) EvidenceKind::kind,
inline constexpr auto signal_kinds = std::to_array({CULPRIT_SIGNALS(CULPRIT_SIGNAL)});
#undef CULPRIT_SIGNAL
#undef CULPRIT_SIGNALS

inline constexpr std::size_t signal_count = all_signal_names.size();

constexpr std::size_t index_of(Signal signal) { return static_cast<std::size_t>(signal); }

}  // namespace culprit
