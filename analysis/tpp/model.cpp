#include "analysis/tpp/model.h"

#include <array>

namespace culprit::tpp {
namespace {

std::vector<double> random_weights(std::size_t count, Random& random) {
  std::vector<double> weights(count);
  for (double& weight : weights) weight = 0.25 + uniform(random);
  normalise(weights);
  return weights;
}

std::vector<double> random_logs(std::size_t count, Random& random) {
  std::vector<double> logs = random_weights(count, random);
  for (double& each : logs) each = std::log(each);
  return logs;
}

std::vector<UnitId> add_products(Model& model, std::size_t count, Random& random) {
  std::vector<UnitId> products;
  while (products.size() < count) {
    Unit product;
    for (std::uint32_t i = 0; i < model.attributes.size(); ++i)
      product.leaves.push_back({i, random_logs(model.attributes[i].value_count(), random)});
    products.push_back(model.network.add(std::move(product)));
  }
  return products;
}

}  // namespace

Value Attribute::value_of(float signal) const {
  // Edges are few, and counting them has no branch to mispredict.
  unsigned below = 0;
  for (const float edge : edges) below += edge <= signal ? 1 : 0;
  return std::isnan(signal) ? unknown : below;
}

Observer::Observer(const Model& model, std::span<const std::string_view> names)
    : attributes_(model.attributes), width_(names.size()) {
  for (const Attribute& attribute : attributes_)
    columns_.push_back(std::ranges::find(names, attribute.name) - names.begin());
}

std::vector<Value> Observer::observe(std::span<const float> signals) const {
  const std::size_t lines = signals.size() / width_;
  std::vector<Value> values(lines * attributes_.size(), unknown);
  Value* value = values.data();
  for (std::size_t line = 0; line < lines; ++line) {
    for (std::size_t i = 0; i < attributes_.size(); ++i, ++value) {
      if (columns_[i] < width_)
        *value = attributes_[i].value_of(signals[(line * width_) + columns_[i]]);
    }
  }
  return values;
}

void Model::normalise_choices() {
  for (std::size_t own = 0; own < classes(); ++own) {
    std::array<double, static_cast<std::size_t>(NonTerminal::last) + 1> totals{};
    const auto total_of = [&](std::size_t production) -> double& {
      return totals[static_cast<std::size_t>(shape_of(static_cast<Production>(production)).left)];
    };
    for (std::size_t i = 0; i < production_count; ++i) total_of(i) += rules[i][own].choice;
    for (std::size_t i = 0; i < production_count; ++i) rules[i][own].choice /= total_of(i);
  }
}

void Model::drop_unused_units() {
  std::vector<UnitId*> used;
  for (auto& each : rules) {
    for (RuleClass& own : each) used.insert(used.end(), {&own.clean, &own.buggy});
  }
  network.keep_only(used);
}

Model random_model(std::vector<Attribute> attributes, std::size_t classes, std::size_t modes,
                   Random& random) {
  Model model{.attributes = std::move(attributes), .roots = random_weights(classes, random)};
  const std::vector<UnitId> clean = add_products(model, classes, random);
  const std::vector<UnitId> buggy = add_products(model, modes, random);
  for (std::size_t production = 0; production < production_count; ++production) {
    const Shape& shape = shape_of(static_cast<Production>(production));
    std::vector<RuleClass>& rule = model.rules.emplace_back();
    for (const UnitId product : clean) {
      RuleClass& own = rule.emplace_back(
          RuleClass{.choice = 0.25 + uniform(random),
                    .terminals = random_weights(shape.terminal_count(), random),
                    .guilt = 0.05 + (uniform(random) / 4),
                    .clean = product,
                    .buggy = model.network.add({buggy, random_logs(modes, random), {}})});
      while (own.children.size() < shape.slots)
        own.children.push_back(random_weights(classes, random));
    }
  }
  model.normalise_choices();
  return model;
}

}  // namespace culprit::tpp
