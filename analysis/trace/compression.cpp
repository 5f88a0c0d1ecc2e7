#include "analysis/trace/compression.h"

#include <zstd.h>

#include <memory>

#include "analysis/support/codec.h"

namespace culprit {

std::string compress(std::string_view plain, Effort effort) {
  // Making a context costs more than compressing a small trace.
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string frame(ZSTD_compressBound(plain.size()), '\0');
  const std::size_t size = ZSTD_compressCCtx(context.get(), frame.data(), frame.size(),
                                             plain.data(), plain.size(), static_cast<int>(effort));
  if (ZSTD_isError(size) != 0) throw Error(ZSTD_getErrorName(size));
  return frame.substr(0, size);
}

std::size_t expanded_size(std::string_view frame) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  Decoder::require(size != ZSTD_CONTENTSIZE_UNKNOWN && size != ZSTD_CONTENTSIZE_ERROR);
  return size;
}

std::string expand(std::string_view frame) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  std::string plain(expanded_size(frame), '\0');
  Decoder::require(ZSTD_decompressDCtx(context.get(), plain.data(), plain.size(), frame.data(),
                                       frame.size()) == plain.size());
  return plain;
}

}  // namespace culprit
