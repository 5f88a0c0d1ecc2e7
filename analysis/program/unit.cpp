#include "analysis/program/unit.h"

#include "analysis/support/hash.h"

namespace culprit {
namespace {

// The last byte is the version of the encoding.
constexpr std::string_view magic = "CULPRIT\2";

}  // namespace

std::string encode_unit_section(const Unit& unit, const std::vector<Function>& functions) {
  Encoder encoder;
  encoder(magic, encode(unit));
  for (const Function& function : functions) encoder(encode(function));
  return encoder.take();
}

std::vector<std::uint64_t> add_unit_section(Program& program, std::string_view bytes) {
  std::vector<std::uint64_t> keys;
  for (Decoder decoder(bytes); !decoder.done();) {
    std::string_view encoded;
    decoder(encoded);
    if (encoded.empty()) continue;  // A byte of padding.
    if (encoded != magic) throw Error("they are damaged, or from another version of Culprit");
    decoder(encoded);
    const std::uint64_t key = content_hash(encoded);
    Unit unit = decode<Unit>(encoded);
    for (const FunctionId id : unit.functions) {
      decoder(encoded);
      if (program.functions.contains(id)) continue;
      auto function = std::make_shared<const Function>(decode_function(encoded));
      Decoder::require(function->id == id);
      program.functions.emplace(id, std::move(function));
    }
    program.units.try_emplace(key, std::move(unit));
    keys.push_back(key);
  }
  return keys;
}

}  // namespace culprit
