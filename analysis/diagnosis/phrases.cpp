#include "analysis/diagnosis/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace culprit {
namespace {

std::string outcome_phrase(const Predicate& predicate, std::uint32_t outcome) {
  const bool is_named = !predicate.left.empty();
  if (predicate.kind == Predicate::Kind::truth) {
    return fmt::format("{} was {}", is_named ? predicate.left : "the condition",
                       outcome == outcome_equal ? "false" : "true");
  }
  if (predicate.kind == Predicate::Kind::selection) {
    return fmt::format("{} chose {}", is_named ? predicate.left : "the switch",
                       outcome < predicate.labels.size() ? predicate.labels[outcome] : "a case");
  }
  // Without parentheses, `a & 1 > 0` would not read as what was compared.
  const auto side = [&](const std::string& text, const char* unnamed) -> std::string {
    if (!is_named) return unnamed;
    const bool binds_loosely = std::ranges::any_of(
        std::array{" & ", " | ", " ^ ", "= ", " ? ", " < ", " > "},
        [&](const char* symbol) { return text.find(symbol) != std::string::npos; });
    return binds_loosely ? "(" + text + ")" : text;
  };
  const std::string left = side(predicate.left, "its left side");
  const std::string right = side(predicate.right, "its right side");
  if (outcome >= outcome_unordered) return fmt::format("{} or {} was NaN", left, right);
  const bool differ = predicate.kind == Predicate::Kind::identity && outcome != outcome_equal;
  return fmt::format("{} {} {}", left, differ ? "!=" : std::array{"<", "==", ">"}[outcome], right);
}

Location location_of(const Function& function, const Node& node) {
  return {function.file_of(node), node.range};
}

bool varies(const Use& use) { return use.reaching.size() != 1; }

std::string parent_phrase(const Function& function, const Node& child, const Node& parent,
                          State state) {
  const std::string place = place_phrase(location_of(function, parent), function.file_of(child));
  const bool ran = state.front() != 0;
  const bool is_own_line = parent.range.begin.line == child.range.begin.line;
  if (parent.kind == Node::Kind::loop) return ran ? "it had run before" : "it had not run before";
  if (parent.kind == Node::Kind::operands) {
    return std::ranges::any_of(parent.uses, varies) ? state_phrase(function, parent, state) : "";
  }
  if (parent.range == child.range && !ran) return "it had not run before";
  if (!ran) return fmt::format("{} had not {}", place, parent.predicate ? "been tested" : "run");
  const std::string what = state_phrase(function, parent, state);
  if (parent.range == child.range && parent.predicate) return what + " the time before";
  if (parent.predicate) return is_own_line ? what : fmt::format("{} at {}", what, place);
  if (std::ranges::any_of(parent.uses, varies)) return fmt::format("{} had {}", place, what);
  return parent.kept ? place + " had run" : "";
}

}  // namespace

std::string place_phrase(const Location& place, const std::string& from) {
  const std::uint32_t line = place.range.begin.line;
  return place.file == from ? fmt::format("line {}", line) : fmt::format("{}:{}", place.file, line);
}

std::string origin_phrase(const Function& function, const Node& user, const Use& use,
                          Definition definition) {
  const Variable& variable = function.variables[use.variable];
  if (definition != 0 && definition <= variable.definitions.size()) {
    const Node& definer = function.nodes[variable.definitions[definition - 1]];
    return place_phrase(location_of(function, definer), function.file_of(user));
  }
  if (variable.kind == Variable::Kind::local) return "no assignment";
  return variable.kind == Variable::Kind::parameter ? "the caller" : "elsewhere";
}

std::string state_phrase(const Function& function, const Node& node, State state) {
  if (state.front() == 0) return "not run";
  if (node.predicate) return outcome_phrase(*node.predicate, state.front() - 1);
  std::vector<std::string> origins;
  for (std::size_t i = 0; i < node.uses.size(); ++i) {
    if (!varies(node.uses[i])) continue;
    const std::string& name = function.variables[node.uses[i].variable].name;
    origins.push_back(fmt::format("{} from {}", name.empty() ? "a value" : name,
                                  origin_phrase(function, node, node.uses[i], state[i + 1])));
  }
  return origins.empty() ? "ran" : fmt::format("{}", fmt::join(origins, ", "));
}

std::vector<std::string> context_phrases(const TraceDecoder& decoder,
                                         const Configuration& configuration,
                                         const Configuration* only_unlike) {
  const Vertex& vertex = decoder.vertices[configuration.vertex];
  const std::vector<State> states = decoder.parent_states(configuration);
  const std::vector<State> others =
      only_unlike != nullptr ? decoder.parent_states(*only_unlike) : std::vector<State>();
  std::vector<std::string> phrases;
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (only_unlike != nullptr && std::ranges::equal(states[i], others[i])) continue;
    const Node& parent = vertex.function->nodes[vertex.node().parents[i]];
    std::string phrase = parent_phrase(*vertex.function, vertex.node(), parent, states[i]);
    if (!phrase.empty() && std::ranges::find(phrases, phrase) == phrases.end()) {
      phrases.push_back(std::move(phrase));
    }
  }
  return phrases;
}

std::string value_phrase(const Capture& capture, std::uint64_t bits) {
  const unsigned unused = 64 - capture.bits;
  const std::uint64_t as_unsigned = bits << unused >> unused;
  const std::int64_t as_signed = static_cast<std::int64_t>(bits << unused) >> unused;
  switch (capture.type) {
    case Scalar::boolean:
      return as_unsigned != 0 ? "true" : "false";
    case Scalar::pointer:
      return bits != 0 ? "not null" : "null";
    case Scalar::floating:
      return capture.bits == 32
                 ? fmt::to_string(std::bit_cast<float>(static_cast<std::uint32_t>(bits)))
                 : fmt::to_string(std::bit_cast<double>(bits));
    case Scalar::unsigned_integer:
      return fmt::to_string(as_unsigned);
    case Scalar::character:
      if (as_signed == '\n' || as_signed == '\t' || (as_signed >= ' ' && as_signed <= '~')) {
        return fmt::format("{:?}", static_cast<char>(as_signed));
      }
      break;
    case Scalar::signed_integer:
      break;
  }
  return fmt::to_string(as_signed);
}

}  // namespace culprit
