#include "analysis/tpp/model_file.h"

#include <fmt/format.h>

#include <bit>

#include "analysis/support/codec.h"
#include "analysis/support/hash.h"

namespace culprit::tpp {
namespace {

constexpr std::string_view magic = "culprit model\n";
constexpr std::uint32_t version = 1;

/// A probability is kept as minus its logarithm, in steps of this size.
constexpr double step = 1.0 / 1024;
constexpr double least_log = -200;

using Steps = std::vector<std::uint32_t>;
using Bits = std::uint32_t;  ///< Of a float.

struct StoredAttribute {
  std::string name;
  std::vector<Bits> edges;
  CULPRIT_FIELDS(name, edges)
};

struct StoredLeaf {
  std::uint32_t attribute = 0;
  Steps values;
  CULPRIT_FIELDS(attribute, values)
};

struct StoredUnit {
  std::vector<UnitId> children;
  Steps weights;
  std::vector<StoredLeaf> leaves;
  CULPRIT_FIELDS(children, weights, leaves)
};

struct StoredClass {
  std::uint32_t choice = 0;
  Steps terminals;
  std::vector<Steps> children;
  Steps guilt;  ///< Clean, then buggy.
  UnitId clean = 0;
  UnitId buggy = 0;
  CULPRIT_FIELDS(choice, terminals, children, guilt, clean, buggy)
};

struct StoredCount {
  std::string name;
  Bits count = 0;
  CULPRIT_FIELDS(name, count)
};

struct StoredModel {
  std::vector<StoredAttribute> attributes;
  std::vector<StoredUnit> units;
  Steps roots;
  std::vector<std::vector<StoredClass>> rules;
  std::vector<StoredCount> corrections;
  CULPRIT_FIELDS(attributes, units, roots, rules, corrections)
};

auto each_of(const auto& items, const auto& convert) {
  std::vector<decltype(convert(*items.begin()))> converted;
  converted.reserve(items.size());
  for (const auto& item : items) converted.push_back(convert(item));
  return converted;
}

Bits bits_of(float number) { return std::bit_cast<Bits>(number); }
std::uint32_t steps_of_log(double log) {
  return std::lround(std::clamp(log, least_log, 0.0) / -step);
}
std::uint32_t steps_of(double probability) { return steps_of_log(std::log(probability)); }
Steps stored_weights(const std::vector<double>& weights) { return each_of(weights, steps_of); }

StoredUnit stored_unit(const Unit& unit) {
  return {unit.children, each_of(unit.log_weights, steps_of_log),
          each_of(unit.leaves, [](const Leaf& leaf) {
            return StoredLeaf{leaf.attribute, each_of(leaf.logs, steps_of_log)};
          })};
}

StoredClass stored_class(const RuleClass& own) {
  return {steps_of(own.choice),
          stored_weights(own.terminals),
          each_of(own.children, stored_weights),
          stored_weights({1 - own.guilt, own.guilt}),
          own.clean,
          own.buggy};
}

float number_of(Bits bits) {
  const auto number = std::bit_cast<float>(bits);
  Decoder::require(std::isfinite(number));
  return number;
}

double log_of(std::uint32_t steps) { return std::max(steps * -step, least_log); }

std::vector<double> logs_of(const Steps& steps, std::size_t count) {
  Decoder::require(count > 0 && steps.size() == count);
  std::vector<double> logs = each_of(steps, log_of);
  normalise_logs(logs);
  return logs;
}

std::vector<double> weights_of(const Steps& steps, std::size_t count) {
  return each_of(logs_of(steps, count), [](double log) { return std::exp(log); });
}

void read_units(const std::vector<StoredUnit>& units, Model& model) {
  // Units are shared, so a small file could describe a network that takes for ever to evaluate.
  constexpr std::size_t most_work = 1'000'000;
  constexpr std::size_t deepest = 200;
  std::vector<std::size_t> work;
  std::vector<std::size_t> depths;
  for (const auto& [children, weights, leaves] : units) {
    Unit unit{.children = children};
    if (!weights.empty()) unit.log_weights = logs_of(weights, leaves.empty() ? children.size() : 0);
    for (const auto& [attribute, values] : leaves) {
      Decoder::require(attribute < model.attributes.size());
      unit.leaves.push_back(
          {attribute, logs_of(values, model.attributes[attribute].value_count())});
    }
    std::size_t own_work = 1 + leaves.size();
    std::size_t depth = 0;
    for (const UnitId child : children) {
      Decoder::require(child < work.size());
      own_work += work[child];
      depth = std::max(depth, depths[child] + 1);
    }
    Decoder::require(own_work <= most_work && depth <= deepest);
    work.push_back(own_work);
    depths.push_back(depth);
    model.network.add(std::move(unit));
  }
}

RuleClass read_class(const StoredClass& stored, const Shape& shape, const Model& model) {
  Decoder::require(stored.children.size() == shape.slots &&
                   std::max(stored.clean, stored.buggy) < model.network.units.size());
  const RuleClass own{std::exp(log_of(stored.choice)),
                      weights_of(stored.terminals, shape.terminal_count()),
                      each_of(stored.children,
                              [&](const Steps& slot) { return weights_of(slot, model.classes()); }),
                      weights_of(stored.guilt, 2).back(),
                      stored.clean,
                      stored.buggy};
  Decoder::require(own.guilt < 1);
  return own;
}

Model read_model(const StoredModel& stored) {
  Model model{.roots = weights_of(stored.roots, stored.roots.size())};
  for (const auto& [name, edges] : stored.attributes) {
    const Attribute& attribute =
        model.attributes.emplace_back(Attribute{name, each_of(edges, number_of)});
    Decoder::require(attribute.value_count() < unknown && std::ranges::is_sorted(attribute.edges));
  }
  read_units(stored.units, model);
  Decoder::require(stored.rules.size() == production_count && model.classes() < unknown);
  for (const auto& rule : stored.rules) {
    Decoder::require(rule.size() == model.classes());
    const Shape& shape = shape_of(static_cast<Production>(model.rules.size()));
    model.rules.push_back(
        each_of(rule, [&](const StoredClass& own) { return read_class(own, shape, model); }));
  }
  model.normalise_choices();
  for (const auto& [name, count] : stored.corrections)
    Decoder::require((model.corrections[name] = number_of(count)) >= 0);
  return model;
}

}  // namespace

std::string encode_model(const Model& model) {
  const std::string body = encode(StoredModel{
      each_of(model.attributes,
              [](const Attribute& each) {
                return StoredAttribute{each.name, each_of(each.edges, bits_of)};
              }),
      each_of(model.network.units, stored_unit), stored_weights(model.roots),
      each_of(model.rules, [](const auto& rule) { return each_of(rule, stored_class); }),
      each_of(model.corrections,
              [](const auto& entry) { return StoredCount{entry.first, bits_of(entry.second)}; })});
  Encoder encoder;
  encoder(version, content_hash(body), body);
  return std::string(magic) + encoder.take();
}

Model decode_model(std::string_view bytes) {
  if (!bytes.starts_with(magic)) throw Error("it is not a model");
  Decoder decoder(bytes.substr(magic.size()));
  std::uint32_t own_version = 0;
  decoder(own_version);
  if (own_version > version) {
    throw Error(fmt::format("its format is version {}, and this Culprit reads up to {}",
                            own_version, version));
  }
  std::uint64_t checksum = 0;
  std::string_view body;
  decoder(checksum, body);
  Decoder::require(own_version == version && decoder.done() && checksum == content_hash(body));
  return read_model(decode<StoredModel>(body));
}

Model load_model(const fs::path& path) {
  const fs::path file = path.empty() ? installation_root() / "lib/culprit/default.model" : path;
  const std::string bytes = read_file(file);
  try {
    return decode_model(bytes);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot use the model {}: {}", file.string(), error.what()),
                path.empty() ? "Install Culprit again."
                             : "Make it again with `culprit train`, or do without it.");
  }
}

}  // namespace culprit::tpp
