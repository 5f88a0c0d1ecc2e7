#include "analysis/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/support/byte_order_mark.h"
#include "analysis/support/words.h"

namespace culprit {
namespace {

std::string escape_controls(std::string_view text, bool keep_line_breaks) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const unsigned char next = i + 1 < text.size() ? text[i + 1] : 0;
    if (keep_line_breaks && (byte == '\n' || (byte == '\r' && next == '\n'))) {
      if (byte == '\n') shown += '\n';
    } else if (byte == '\t') {
      shown += ' ';
    } else if (byte < 0x20 || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // The C1 controls, in UTF-8.
      shown += fmt::format("\\u{:04x}", next);
      ++i;
    } else {
      shown += text[i];
    }
  }
  return shown;
}

}  // namespace

std::string printable(std::string_view text) { return escape_controls(text, false); }

std::string printable_lines(std::string_view text) { return escape_controls(text, true); }

std::string percent(double probability) {
  if (probability > 0 && probability < 0.005) return "<1%";
  if (probability < 1 && probability >= 0.995) return ">99%";
  return fmt::format("{}%", std::lround(100 * probability));
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items, std::size_t most,
                   std::string_view conjunction) {
  std::vector<std::string> shown(items.begin(), items.begin() + std::min(most, items.size()));
  if (items.size() > most) shown.push_back(fmt::format("{} more", items.size() - most));
  if (shown.size() < 2) return shown.empty() ? "" : shown.front();
  return fmt::format("{} {} {}", fmt::join(shown.begin(), shown.end() - 1, ", "), conjunction,
                     shown.back());
}

std::string_view line_of(std::string_view text, std::uint32_t number) {
  for (; number > 1; --number) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

std::string_view trimmed(std::string_view line) { return trim(without_byte_order_mark(line)); }

}  // namespace culprit
