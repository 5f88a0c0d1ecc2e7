// Times the default model on parse trees of growing size: from signals to the odds of every line.
#include <fmt/format.h>

#include "analysis/support/stopwatch.h"
#include "analysis/tpp/localisation.h"
#include "analysis/tpp/model_file.h"

namespace culprit::tpp {
namespace {

constexpr std::size_t nodes_of_a_line = 8;
constexpr int runs = 9;

/// One function, in which every line has every signal.
Suspects random_suspects(const Model& model, std::size_t nodes) {
  Random random(nodes);
  Suspects suspects{.trees = {{.nodes = {{}}}}};
  Tree& tree = suspects.trees[0];
  for (std::uint32_t id = 1; id < nodes; ++id) {
    const std::uint32_t parent = id - 1 - (random() % std::min(id, 12U));
    const auto production = static_cast<Production>(1 + (random() % (production_count - 1)));
    const std::uint8_t slot = random() % shape_of(tree.nodes[parent].symbol.production).slots;
    const Value terminal = random() % shape_of(production).terminal_count();
    tree.nodes.push_back({parent, slot, {production, terminal}});
    if (id % nodes_of_a_line != 0) continue;
    tree.lines.push_back(id);
    suspects.log_priors.push_back(0);
    for (const auto& [name, edges] : model.attributes)
      suspects.signals.push_back(edges[random() % edges.size()] + (random() % 2 == 0 ? 0 : -1e-3F));
  }
  return suspects;
}

void measure() {
  const Model model = load_model("");
  std::vector<std::string_view> names;
  names.reserve(model.attributes.size());
  for (const Attribute& attribute : model.attributes) names.push_back(attribute.name);
  fmt::print("{} attributes, {} classes; the median of {} runs, in processor time\n", names.size(),
             model.classes(), runs);
  for (const std::size_t nodes : {10'000, 100'000, 1'000'000}) {
    const Suspects suspects = random_suspects(model, nodes);
    std::vector<double> scores(suspects.log_priors.size());
    std::vector<double> seconds;
    while (seconds.size() < runs) {
      const Stopwatch stopwatch(CLOCK_THREAD_CPUTIME_ID);
      const Localisation localisation(model, suspects, names);
      for (std::size_t line = 0; line < scores.size(); ++line)
        scores[line] = localisation.score(line);
      normalise_logs(scores);
      seconds.push_back(stopwatch.seconds());
    }
    std::ranges::sort(seconds);
    fmt::print("{:>9} nodes {:>7} lines {:>7.1f} ms\n", nodes, scores.size(),
               1000 * seconds[runs / 2]);
  }
}

}  // namespace
}  // namespace culprit::tpp

int main() { culprit::tpp::measure(); }
