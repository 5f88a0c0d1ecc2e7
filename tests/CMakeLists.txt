if(NOT BUILD_TESTING)
  return()
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time in the compiler and in Culprit, so their own code is built for quickness.
add_compile_options(-O0)

# Makes a test program from the sources in the current folder, linked to the other arguments.
function(culprit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE culprit_test_support GTest::gmock_main ${ARGN})
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60)
endfunction()

culprit_subdirectories()
