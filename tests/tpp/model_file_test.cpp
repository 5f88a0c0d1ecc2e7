// Models survive being saved, and damaged ones are refused.
#include "analysis/tpp/model_file.h"

#include <gmock/gmock.h>

#include "analysis/support/codec.h"
#include "analysis/support/hash.h"
#include "analysis/tpp/localisation.h"
#include "tests/support/scratch.h"
#include "tests/tpp/random_cases.h"

namespace culprit::tpp::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view magic = "culprit model\n";

TEST(ModelFile, KeepsTheDistribution) {
  Random random = seeded(1);
  Model model = random_deep_model(2, random);
  model.corrections = {{"guard", 2.5}};
  const Model copy = decode_model(encode_model(model));
  const Specimen specimen = draw(model, random_tree(30, 10, random), 0.1, random);
  EXPECT_NEAR(Grounding(copy, specimen.observed()).log_likelihood(),
              Grounding(model, specimen.observed()).log_likelihood(), 0.02);
  EXPECT_EQ(copy.attributes[1].edges, model.attributes[1].edges);
  EXPECT_EQ(copy.corrections, model.corrections);
}

TEST(ModelFile, OfTheFirstVersionStillOpens) {
  const Model model = load_model(culprit::test::repository_root() / "tests/tpp/version1.model");
  const std::vector<Syntax> syntax = {
      {"Function", "", 0}, {"IfStmt", "", 0}, {"BinaryOperator", "<", 1}, {"ReturnStmt", "", 1}};
  const std::vector<std::vector<std::uint32_t>> lines = {{2}, {3}};
  const Suspects suspects{{parse_tree(syntax, lines)}, {1, 0, 1, NAN}, {0, 0}};
  const std::vector<std::string_view> names = {"a", "b"};
  const Localisation localisation(model, suspects, names);
  EXPECT_NEAR(localisation.score(0), -0.66917, 1e-4);
  EXPECT_NEAR(localisation.score(1), -1.85801, 1e-4);
}

TEST(ModelFile, ThatIsDamagedIsRefusedByName) {
  Random random = seeded(2);
  const std::string bytes = encode_model(random_model(attributes_with({2, 3}), 1, 1, random));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_THROW(decode_model(bytes.substr(0, i)), Error);
    std::string flipped = bytes;
    flipped[i] ^= 1 << (i % 8);
    EXPECT_THROW(decode_model(flipped), Error);
  }

  const culprit::test::Scratch scratch({{"cut.model", bytes.substr(0, 99)},
                                        {"text.model", "weights = 1"},
                                        {"later.model", std::string(magic) + '\2'}});
  for (const auto& [name, reason] : {std::pair{"cut.model", "the data is damaged"},
                                     {"text.model", "it is not a model"},
                                     {"later.model", "its format is version 2"},
                                     {"none.model", "No such file"}}) {
    EXPECT_THAT([&] { load_model(scratch.root() / name); },
                ThrowsMessage<Error>(AllOf(HasSubstr(name), HasSubstr(reason))));
  }
}

TEST(ModelFile, WithARightChecksumIsRefusedOrSafeToUse) {
  Random random = seeded(3);
  const Model model = random_model(attributes_with({2, 3}), 2, 2, random);
  const std::string bytes = encode_model(model);
  std::uint64_t number = 0;
  std::string body;
  Decoder(std::string_view(bytes).substr(magic.size()))(number, number, body);
  const Suspects suspects{{random_tree(20, 1, random)}, {1, 2}, {0}};
  const std::vector<std::string_view> names = {"a", "b"};
  std::size_t refused = 0;
  for (std::size_t i = 0; i < body.size(); ++i) {
    std::string changed = body;
    changed[i] = static_cast<char>(random());
    Encoder encoder;
    encoder(1U, content_hash(changed), changed);
    try {
      const Model read = decode_model(std::string(magic) + encoder.take());
      EXPECT_FALSE(std::isnan(Localisation(read, suspects, names).score(0))) << i;
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, body.size() / 2);
}

}  // namespace
}  // namespace culprit::tpp::test
