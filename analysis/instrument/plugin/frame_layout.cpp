#include "analysis/instrument/plugin/frame_layout.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include "analysis/program/execution.h"

namespace culprit::plugin {
namespace {

struct Symbol {
  enum class Kind { constant, outcome, input };

  explicit Symbol(std::uint32_t number = 0, Kind kind = Kind::constant)
      : number(number), kind(kind) {}

  std::uint32_t number;  ///< The constant, or the field that is read.
  Kind kind;
};

/// Until fields have places, a field's word is its number.
struct SymbolicFrame {
  Symbol get(const Field& field) {
    const auto* written = outputs.find(field.word);
    if (written != outputs.end()) return written->second;
    inputs.insert(field.word);
    return Symbol(field.word, Symbol::Kind::input);
  }
  void set(const Field& field, Symbol value) { outputs[field.word] = value; }

  llvm::SmallSetVector<std::uint32_t, 4> inputs;
  llvm::SmallMapVector<std::uint32_t, Symbol, 4> outputs;
};

std::uint64_t mask_of(const Field& field) {
  return ((std::uint64_t{1} << field.width) - 1) << field.shift;
}

class Packer {
 public:
  Packer(Graph& graph, const std::vector<PlannedProbe>& planned)
      : graph_(graph), function_(graph.function), planned_(planned) {
    number_fields();
    for (const Probe& probe : function_.probes) follow(probe);
    place_fields();
    for (std::uint32_t index = 0; index < planned.size(); ++index) {
      if (function_.probes[index].kind == Probe::Kind::write)
        write_probe_[planned[index].at] = index;
    }
    for (std::uint32_t index = 0; index < planned.size(); ++index) describe(index);
  }

  FrameLayout take() { return std::move(layout_); }

 private:
  void number_fields() {
    const auto number = [&](std::optional<Field>& field) {
      if (!field) return;
      field->word = fields_.size();
      fields_.push_back(&*field);
    };
    for (Variable& variable : function_.variables) number(variable.last_definition);
    for (Node& node : function_.nodes) {
      number(node.kept);
      for (Use& use : node.uses) number(use.kept);
    }
    is_input_.resize(fields_.size());
  }

  void follow(const Probe& probe) {
    SymbolicFrame& frame = frames_.emplace_back();
    if (probe.kind != Probe::Kind::run) return;
    std::vector<Symbol> configuration;
    for (const NodeId node : probe.nodes) {
      const bool decides = function_.nodes[node].predicate.has_value();
      execute(function_, node, decides ? Symbol(0, Symbol::Kind::outcome) : Symbol(1), frame,
              configuration);
    }
    for (const std::uint32_t field : frame.inputs) is_input_[field] = true;
  }

  /// Fields that are used together are placed together. One that no run reads from the frame lives
  /// only within its run, and gets a word that does not exist.
  void place_fields() {
    std::vector<bool> placed(fields_.size());
    unsigned used_bits = 64;
    const auto place = [&](std::uint32_t number) {
      if (!is_input_[number] || placed[number]) return;
      placed[number] = true;
      Field& field = *fields_[number];
      if (used_bits + field.width > 64) {
        ++layout_.word_count;
        used_bits = 0;
      }
      field.word = layout_.word_count - 1;
      field.shift = used_bits;
      used_bits += field.width;
    };
    for (const SymbolicFrame& frame : frames_) {
      for (const std::uint32_t field : frame.inputs) place(field);
      for (const auto& [field, value] : frame.outputs) place(field);
    }
    for (std::uint32_t number = 0; number < fields_.size(); ++number) {
      if (!placed[number]) fields_[number]->word += layout_.word_count;
    }
  }

  static std::uint16_t word_for(ProbeEffect& effect, const Field& field) {
    const auto found = std::ranges::find(effect.words, field.word, &CulpritWord::index);
    if (found != effect.words.end()) return found - effect.words.begin();
    effect.words.push_back({.read = 0, .keep = UINT64_MAX, .set = 0, .index = field.word});
    return effect.words.size() - 1;
  }

  static CulpritMove move_into(ProbeEffect& effect, const Field& field) {
    const std::uint16_t word = word_for(effect, field);
    effect.words[word].keep &= ~mask_of(field);
    return {.width = field.width, .to_shift = field.shift, .to_word = word};
  }

  void describe_read(ProbeEffect& effect, const TrackedRead& read) const {
    CulpritMove move = move_into(effect, *function_.variables[read.variable].last_definition);
    move.kind = culprit_move_writer;
    for (const auto& [at, definition] : read.writes) {
      move.definition = definition;
      move.writer = write_probe_.at(at);
      effect.moves.push_back(move);
    }
  }

  void describe(std::uint32_t index) {
    ProbeEffect& effect = layout_.effects.emplace_back();
    Probe& probe = function_.probes[index];
    if (probe.kind == Probe::Kind::read) {
      const auto tracked = graph_.tracked_reads.find(planned_[index].at);
      if (tracked != graph_.tracked_reads.end()) describe_read(effect, tracked->second);
      return;
    }
    for (const std::uint32_t input : frames_[index].inputs) {
      const std::uint16_t word = word_for(effect, *fields_[input]);
      effect.words[word].read |= mask_of(*fields_[input]);
    }
    for (const auto& [output, value] : frames_[index].outputs) {
      if (!is_input_[output]) continue;
      CulpritMove move = move_into(effect, *fields_[output]);
      if (value.kind == Symbol::Kind::constant) {
        effect.words[move.to_word].set |= std::uint64_t{value.number} << move.to_shift;
        continue;
      }
      move.kind = value.kind == Symbol::Kind::outcome ? culprit_move_outcome : culprit_move_copy;
      if (value.kind == Symbol::Kind::input) {
        move.from_word = word_for(effect, *fields_[value.number]);
        move.from_shift = fields_[value.number]->shift;
      }
      effect.moves.push_back(move);
    }
    for (const CulpritWord& word : effect.words) probe.words.push_back(word.index);
  }

  Graph& graph_;
  Function& function_;
  const std::vector<PlannedProbe>& planned_;
  std::vector<Field*> fields_;
  std::vector<bool> is_input_;
  std::vector<SymbolicFrame> frames_;  ///< By probe.
  llvm::DenseMap<unsigned, std::uint32_t> write_probe_;
  FrameLayout layout_;
};

}  // namespace

FrameLayout lay_out_frame(Graph& graph, const std::vector<PlannedProbe>& probes) {
  return Packer(graph, probes).take();
}

}  // namespace culprit::plugin
