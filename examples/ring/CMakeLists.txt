cmake_minimum_required(VERSION 3.20)
project(Ring CXX)

add_library(ring src/ring.cpp)
target_include_directories(ring PUBLIC src)
target_compile_features(ring PUBLIC cxx_std_17)

enable_testing()
find_package(GTest REQUIRED)
add_executable(ring_test tests/ring_test.cpp)
target_link_libraries(ring_test ring GTest::gtest_main)
add_test(NAME ring_test COMMAND ring_test)
