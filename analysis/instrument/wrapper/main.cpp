// culprit-cc and culprit-c++.
#include <cstdio>

#include "analysis/instrument/wrapper/wrapper.h"
#include "analysis/support/error.h"

int main(int count, char** arguments) {
  try {
    return culprit::run_wrapper(CULPRIT_WRAPS_CXX, {arguments + 1, arguments + count});
  } catch (const culprit::Error& error) {
    std::fprintf(stderr, "culprit-cc: error: %s\n%s\n", error.what(), error.remedy().c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "culprit-cc: error: %s\n", error.what());
  }
  return 1;
}
