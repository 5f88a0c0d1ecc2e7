// The libFuzzer entry. $CULPRIT_FUZZ_TARGET names the target, and $CULPRIT_FUZZ_SEEDS the seeds.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "analysis/support/error.h"
#include "tests/fuzz/targets/targets.h"

namespace {

std::string required(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr) throw std::invalid_argument(std::string(variable) + " is not set");
  return value;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace culprit::fuzz;
  static const Sample sample = read_sample(required("CULPRIT_FUZZ_SEEDS"));
  static const Target& target = targets.at(
      std::ranges::find(targets, required("CULPRIT_FUZZ_TARGET"), &Target::name) - targets.begin());
  try {
    target.run(sample, {reinterpret_cast<const char*>(data), size});
  } catch (const culprit::Error&) {  // NOLINT(bugprone-empty-catch): refusing input is right.
  }
  return 0;
}
