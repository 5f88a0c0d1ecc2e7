// The failures that a user can act on.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace culprit {

/// Culprit could not do its job. Front ends show the cause, what(), and then the remedy.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, std::string remedy = {})
      : std::runtime_error(cause), remedy_(std::move(remedy)) {}

  const std::string& remedy() const { return remedy_; }

 private:
  std::string remedy_;
};

/// Unwinds a job whose stop token was triggered.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace culprit
