#include "analysis/pipeline/apply_fix.h"

#include <unistd.h>

#include "analysis/pipeline/checkout.h"
#include "analysis/support/replace_file.h"

namespace culprit {

void apply_fix(const Project& project, const Fix& fix) {
  const fs::path file = project.root / fix.file;
  const std::optional<std::string> text = read_unchanged(file, fix.file_hash);
  if (!text) {
    const char* fate = file_hash(file) ? " has changed since the tests ran" : " cannot be read";
    throw Error(fix.file + fate + ", so the fix was not applied",
                "Run `culprit run` for fixes to the project as it is now.");
  }
  // A rename would replace even a file that its owner, or version control, has locked.
  const bool is_locked =
      (fs::status(file).permissions() & fs::perms::owner_write) == fs::perms::none;
  if (is_locked || access(file.c_str(), W_OK) != 0) {
    throw Error(fix.file + " is read-only, so the fix was not applied",
                "Make it writable, and try again.");
  }
  replace_file(file, with_edits(*text, fix.edits));
}

}  // namespace culprit
