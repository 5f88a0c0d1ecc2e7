// Markdown in which the user's text stays text, and which reads well unrendered too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culprit::report {

class Markdown {
 public:
  /// With `plain`, for a client that renders none, nothing is marked up or escaped.
  explicit Markdown(bool plain) : plain_(plain) {}

  std::string text(std::string_view words) const;
  std::string strong(std::string_view words) const;
  std::string code(std::string_view source) const;
  std::string block(std::string_view language, const std::vector<std::string>& lines) const;
  /// The cells are already Markdown. The first row is the heading.
  std::string table(std::vector<std::vector<std::string>> rows) const;

 private:
  bool plain_;
};

}  // namespace culprit::report
