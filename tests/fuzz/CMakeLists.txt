add_library(culprit_fuzz_targets STATIC targets/targets.cpp)
target_link_libraries(culprit_fuzz_targets PUBLIC culprit_store culprit_diagnosis)

culprit_tests(fuzz culprit_fuzz_targets)
add_dependencies(fuzz_tests culprit)

# tests/fuzz/run configures such a build.
if(CULPRIT_SANITIZERS MATCHES "fuzzer")
  add_executable(culprit-fuzzer targets/fuzzer.cpp)
  target_link_libraries(culprit-fuzzer PRIVATE culprit_fuzz_targets)
  target_link_options(culprit-fuzzer PRIVATE -fsanitize=fuzzer)
endif()
