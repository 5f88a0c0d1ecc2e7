#include "analysis/ppdg/phrases.h"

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

bool is_signed(const Capture& capture) {
  return capture.type == Scalar::signed_integer || capture.type == Scalar::character;
}

std::int64_t as_signed(const Capture& capture, std::uint64_t bits) {
  const unsigned unused = 64 - capture.bits;
  return static_cast<std::int64_t>(bits << unused) >> unused;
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

std::string after_had(std::string state) {
  constexpr std::string_view was = " was";
  constexpr std::string_view chose = " chose ";
  if (state.ends_with(" was true") || state.ends_with(" was false") || state.ends_with(" was NaN"))
    return state.erase(state.rfind(was), was.size());
  const std::size_t verb = state.rfind(chose);
  return verb == std::string::npos ? state : state.replace(verb, chose.size(), " choose ");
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

std::string share_phrase(std::uint32_t some, std::uint32_t all, std::string_view kind) {
  if (some == 0) return fmt::format("no {} test", kind);
  if (some < all) return fmt::format("{} of {} {} tests", some, all, kind);
  if (all == 1) return fmt::format("the {} test", kind);
  return all == 2 ? fmt::format("both {} tests", kind) : fmt::format("all {} {} tests", all, kind);
}

double value_number(const Capture& capture, std::uint64_t bits) {
  if (capture.type == Scalar::floating) {
    return capture.bits == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                              : std::bit_cast<double>(bits);
  }
  return is_signed(capture) ? static_cast<double>(as_signed(capture, bits))
                            : static_cast<double>(bits);
}

std::string value_phrase(const Capture& capture, std::uint64_t bits) {
  const double number = value_number(capture, bits);
  if (capture.type == Scalar::boolean) return bits != 0 ? "true" : "false";
  if (capture.type == Scalar::pointer) return bits != 0 ? "not null" : "null";
  if (capture.type == Scalar::floating) {
    return capture.bits == 32 ? fmt::to_string(static_cast<float>(number)) : fmt::to_string(number);
  }
  const bool is_printable = number == '\n' || number == '\t' || (number >= ' ' && number <= '~');
  if (capture.type == Scalar::character && is_printable)
    return fmt::format("{:?}", static_cast<char>(bits));
  return is_signed(capture) ? fmt::to_string(as_signed(capture, bits)) : fmt::to_string(bits);
}

}  // namespace culprit
