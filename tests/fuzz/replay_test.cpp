// Feeds each fuzz target its seeds, and a short, fixed series of changes to them.
#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <random>

#include "analysis/runtime/log_format.h"
#include "analysis/support/error.h"
#include "analysis/trace/binary.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/scratch.h"

namespace culprit::fuzz {
namespace {

constexpr const char* program = R"c(
#include <stdlib.h>
static int cells[8];
static int weigh(int kind, double scale) {
  switch (kind % 3) {
    case 0: return scale > 1.5;
    case 1: return cells[kind & 7];
    default: return kind;
  }
}
int main(int count, char** words) {
  int limit = atoi(words[count - 1]), sum = 0;
  for (int i = 0; i < limit && sum < 100; ++i) cells[i & 7] = sum += weigh(i, i / 2.0);
  int* total = limit == 9 ? NULL : &sum;
  return *total < 0;
}
)c";

Sample make_sample() {
  const test::Scratch project({{"Makefile", ""}, {"src/cells.c", program}});
  const test::Output output = project.sh(R"sh(
    culprit-cc src/cells.c -o cells || exit
    for n in 9 2 5; do mkdir $n; CULPRIT_TRACES=$PWD/$n ./cells $n; done)sh");
  EXPECT_EQ(output.status, 0) << output.err;

  Sample sample;
  Program graphs;
  const Unit& unit = graphs.units.at(add_binary(graphs, project.root() / "cells").at(0));
  std::vector<Function> functions;
  functions.reserve(unit.functions.size());
  for (const FunctionId id : unit.functions) functions.push_back(*graphs.find(id));
  sample.units = encode_unit_section(unit, functions);

  for (const char* run : {"9", "2", "5"}) {
    // Most of a log is space set aside, in which a change would make no difference.
    std::string log = read_file(*fs::directory_iterator(project.root() / run));
    CulpritLogHeader header{};
    std::memcpy(&header, log.data(), sizeof header);
    header.allocated = header.used;
    std::memcpy(log.data(), &header, sizeof header);
    sample.logs.push_back(log.substr(0, header.used));
  }
  return sample;
}

std::string damaged(std::string bytes, std::mt19937& random) {
  for (unsigned changes = 1 + (random() % 3); changes > 0 && !bytes.empty(); --changes) {
    const std::size_t at = random() % bytes.size();
    switch (random() % 8) {
      case 0:
        bytes.resize(at);
        break;
      case 1:
        bytes.erase(at, 1 + (random() % 8));
        break;
      case 2:
        bytes[at] = '\xff';
        break;
      case 3:
        bytes[at] = static_cast<char>(random());
        break;
      default:
        bytes[at] = static_cast<char>(bytes[at] ^ (1 << (random() % 4)));
    }
  }
  return bytes;
}

TEST(Readers, RefuseASyntaxTreeWithACycle) {
  const auto with_parents = [](std::uint32_t first, std::uint32_t second) {
    return encode(Function{.syntax = {{"Function", "", 0}, {"A", "", first}, {"B", "", second}}});
  };
  EXPECT_EQ(decode_function(with_parents(0, 1)).syntax.size(), 3);
  EXPECT_THROW(decode_function(with_parents(2, 1)), Error);
  EXPECT_THROW(decode_function(with_parents(0, 2)), Error);
}

TEST(Readers, AcceptTheirSeedsAndSurviveDamageToThem) {
  const Sample sample = make_sample();
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const Target& target : targets) {
    SCOPED_TRACE(target.name);
    const std::vector<std::string> seeds = target.seeds(sample);
    for (std::size_t i = 0; i < seeds.size(); ++i) {
      if (const char* folder = std::getenv("CULPRIT_FUZZ_SEEDS")) {
        write_file(fs::path(folder) / target.name / std::to_string(i), seeds[i]);
      }
      EXPECT_GT(target.run(sample, seeds[i]), 0);
    }
    int refused = 0;
    for (std::size_t i = 0; i < 1000; ++i) {
      try {
        target.run(sample, damaged(seeds[i % seeds.size()], random));
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 0);
  }
}

}  // namespace
}  // namespace culprit::fuzz
