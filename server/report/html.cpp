#include "server/report/html.h"

#include "server/report/wording.h"

namespace culprit::report {

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char character : printable_utf8(text)) {
    if (std::string_view("&<>\"'").find(character) == std::string_view::npos) {
      markup += character;
    } else {
      markup += fmt::format("&#{};", +character);
    }
  }
  return markup;
}

}  // namespace culprit::report
