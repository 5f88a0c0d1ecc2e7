// Between protocol types and JSON. It is defined for the types in methods.h.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include <string>

namespace culprit::protocol {

enum class ErrorCode {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  internal_error = -32603,
  server_not_initialized = -32002,
  request_cancelled = -32800,
  request_failed = -32803,
};

/// A handler throws this to answer with an error.
class RpcError : public std::runtime_error {
 public:
  RpcError(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

/// Throws an RpcError that names the field at fault. Unknown fields are ignored.
template <class T>
T from_wire(const nlohmann::json& json);

/// Bytes that are not UTF-8 become U+FFFD.
template <class T>
std::string to_wire(const T& value);

}  // namespace culprit::protocol
