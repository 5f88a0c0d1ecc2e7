// culprit-recipe TARGET LINE, the shell that analysis/runner/build/recipe.h describes.
#include <unistd.h>

#include <cstdlib>

#include "analysis/runner/build/recipe.h"

int main(int count, char** arguments) {
  const char* folder = std::getenv(culprit::held_lines_variable);
  if (count < 3 || folder == nullptr) return 2;
  const char* line = arguments[count - 1];
  if (!culprit::run_or_hold(folder, arguments[1], line)) return 0;
  execl("/bin/sh", "sh", "-c", line, nullptr);
  return 127;
}
