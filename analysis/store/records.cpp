#include "analysis/store/records.h"

#include "analysis/support/map_field.h"

namespace culprit {
namespace {

void manifest_fields(auto& archive, auto& manifest) {
  archive(manifest.reusable, manifest.uses_history, manifest.layout, manifest.configure_arguments,
          manifest.filter);
  map_field(archive, manifest.files);
  map_field(archive, manifest.products);
  map_field(archive, manifest.binaries);
  map_field(archive, manifest.commands);
}

void result_fields(auto& archive, auto& kept) {
  auto& test = kept.result.test;
  archive(kept.hidden, kept.disputed, kept.result.binaries, test.command, test.verdict,
          test.message, test.failure, test.definition);
}

}  // namespace

std::string encode_manifest(const Manifest& manifest) {
  Encoder encoder;
  manifest_fields(encoder, manifest);
  return encoder.take();
}

Manifest decode_manifest(std::string_view bytes) {
  Decoder decoder(bytes);
  Manifest manifest;
  manifest_fields(decoder, manifest);
  Decoder::require(decoder.done());
  return manifest;
}

std::string encode_result(const KeptResult& kept) {
  Encoder encoder;
  result_fields(encoder, kept);
  if (const std::optional<Command>& command = kept.result.test.reproduce) {
    encoder(command->arguments, command->directory.string(), command->input.value_or("").string(),
            command->unset);
    map_field(encoder, command->environment);
  }
  return encoder.take();
}

KeptResult decode_result(std::string_view bytes) {
  Decoder decoder(bytes);
  KeptResult kept;
  result_fields(decoder, kept);
  if (!decoder.done()) {
    Command& command = kept.result.test.reproduce.emplace();
    std::string directory;
    std::string input;
    decoder(command.arguments, directory, input, command.unset);
    map_field(decoder, command.environment);
    command.directory = directory;
    if (!input.empty()) command.input = input;
  }
  Decoder::require(decoder.done());
  return kept;
}

}  // namespace culprit
