#include "analysis/program/change.h"

namespace culprit {

static_assert(change_kind_names.size() == static_cast<std::size_t>(ChangeKind::last) + 1);

std::string with_edits(std::string_view text, const std::vector<Edit>& edits) {
  std::string edited;
  std::size_t done = 0;
  for (const Edit& edit : edits) {
    Decoder::require(edit.offset >= done && std::size_t{edit.offset} + edit.length <= text.size());
    edited += text.substr(done, edit.offset - done);
    edited += edit.text;
    done = edit.offset + edit.length;
  }
  return edited += text.substr(done);
}

}  // namespace culprit
