#include "analysis/ppdg/fault_comp.h"

#include <algorithm>

namespace culprit {
namespace {

std::vector<ConfigurationId> expected(ConfigurationId faulty, const Ppdg& ppdg,
                                      std::uint32_t Configuration::* shared) {
  const TraceDecoder& decoder = ppdg.decoder();
  const Configuration& seen = decoder.configurations[faulty];
  std::vector<ConfigurationId> found;
  for (const ConfigurationId other : decoder.vertices[seen.vertex].configurations) {
    if (ppdg.count(other) > 0 && decoder.configurations[other].*shared == seen.*shared) {
      found.push_back(other);
    }
  }
  std::ranges::stable_sort(found, std::greater(), [&](ConfigurationId configuration) {
    return std::pair(ppdg.probability(configuration), ppdg.count(configuration));
  });
  return found;
}

}  // namespace

std::vector<ConfigurationId> fault_comp(ConfigurationId faulty, const Ppdg& ppdg) {
  return expected(faulty, ppdg, &Configuration::state);
}

std::vector<ConfigurationId> fault_comp_converse(ConfigurationId faulty, const Ppdg& ppdg) {
  return expected(faulty, ppdg, &Configuration::context);
}

}  // namespace culprit
