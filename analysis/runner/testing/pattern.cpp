#include "analysis/runner/testing/pattern.h"

#include <fmt/format.h>

// std::regex recurses once for each character, and overflows the stack on long output.
#define BOOST_REGEX_STANDALONE
#include <boost/regex.hpp>

#include "analysis/support/error.h"

namespace culprit {

struct Pattern::Compiled {
  boost::regex expression;

  bool search(std::string_view text, const char* from, boost::cmatch& match) const {
    try {
      return boost::regex_search(
          from, text.data() + text.size(), match, expression,
          from == text.data() ? boost::match_default : boost::match_prev_avail);
    } catch (const std::runtime_error&) {
      throw Error(fmt::format("the pattern '{}' takes too long to match", expression.str()),
                  "Simplify it.");
    }
  }
};

Pattern::Pattern(const std::string& expression, Over over) try
    : compiled_(std::make_shared<Compiled>(boost::regex(
          expression, over == Over::lines ? boost::regex::no_mod_s : boost::regex::no_mod_m))) {
} catch (const boost::regex_error& error) {
  throw Error(fmt::format("'{}' is not a regular expression", expression), error.what());
}

bool Pattern::found_in(std::string_view text) const {
  boost::cmatch match;
  return compiled_->search(text, text.data(), match);
}

std::vector<std::string_view> Pattern::all_in(std::string_view text) const {
  std::vector<std::string_view> found;
  boost::cmatch match;
  for (const char* from = text.data();
       from < text.data() + text.size() && compiled_->search(text, from, match);
       from = match[0].second + (match[0].first == match[0].second ? 1 : 0)) {
    int group = static_cast<int>(match.size()) - 1;
    for (int earlier = group; earlier > 0; --earlier) {
      if (match[earlier].matched) group = earlier;
    }
    if (!match[group].matched) group = 0;
    found.emplace_back(match[group].first, match[group].second);
  }
  return found;
}

}  // namespace culprit
