#include "analysis/evaluation/kept_evidence.h"

#include "analysis/store/records.h"
#include "analysis/support/hash.h"
#include "analysis/support/map_field.h"
#include "analysis/trace/compression.h"

namespace culprit::evaluation {
namespace {

constexpr std::string_view format_name = "culprit evidence 1";

void repeat(Decoder& decoder, const auto& read_one) {
  std::size_t count = 0;
  for (decoder(count); count > 0; --count) read_one();
}

void put_program(Encoder& encoder, const Program& program) {
  map_field(encoder, program.units);
  encoder(program.functions.size());
  for (const auto& [id, function] : program.functions) encoder(encode(*function));
}

void get_program(Decoder& decoder, Program& program) {
  map_field(decoder, program.units);
  repeat(decoder, [&] {
    std::string_view bytes;
    decoder(bytes);
    const auto function = std::make_shared<const Function>(decode_function(bytes));
    program.functions[function->id] = function;
  });
}

/// What encloses the compressed body.
struct Envelope {
  std::string_view format;
  std::uint64_t checksum = 0;
  std::string_view body;

  CULPRIT_FIELDS(format, checksum, body)
};

std::string seal(std::string_view plain) {
  const std::string bytes = compress(plain, Effort::usual);
  return encode(Envelope{format_name, content_hash(bytes), bytes});
}

std::string unseal(std::string_view bytes) {
  const auto [format, checksum, body] = decode<Envelope>(bytes);
  Decoder::require(format == format_name && checksum == content_hash(body));
  return expand(body);
}

}  // namespace

Evidence KeptEvidence::evidence(const std::stop_token& stop) const {
  return evidence_of(*knowledge, sources, stop);
}

std::string encode_evidence(const KeptEvidence& kept) {
  const Knowledge& knowledge = *kept.knowledge;
  Encoder encoder;
  encoder(kept.left_out, kept.milliseconds);
  map_field(encoder, kept.sources);
  put_program(encoder, knowledge.program);
  put_program(encoder, knowledge.retired);
  map_field(encoder, knowledge.last_green);
  encoder(knowledge.catalog.size());
  for (ObservationId id = 0; id < knowledge.catalog.size(); ++id) encoder(knowledge.catalog[id]);
  encoder(knowledge.results.size());
  for (const TestResult& result : knowledge.results) {
    KeptResult brief{.result = result};
    brief.result.test.reproduce.reset();  // It names a build that is gone.
    encoder(result.test.name, encode_result(brief), result.trace);
  }
  return seal(encoder.take());
}

KeptEvidence decode_evidence(std::string_view bytes) {
  const std::string plain = unseal(bytes);
  Decoder decoder(plain);
  KeptEvidence kept;
  Knowledge& knowledge = *kept.knowledge;
  decoder(kept.left_out, kept.milliseconds);
  map_field(decoder, kept.sources);
  get_program(decoder, knowledge.program);
  get_program(decoder, knowledge.retired);
  map_field(decoder, knowledge.last_green);
  repeat(decoder, [&] {
    Observation observation;
    decoder(observation);
    knowledge.catalog.intern(observation);
  });
  repeat(decoder, [&] {
    std::string_view name;
    std::string_view record;
    decoder(name, record);
    TestResult& result = knowledge.results.emplace_back(decode_result(record).result);
    result.test.name = name;
    decoder(result.trace);
  });
  Decoder::require(decoder.done());
  return kept;
}

}  // namespace culprit::evaluation
