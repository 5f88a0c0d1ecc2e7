cmake_minimum_required(VERSION 3.25)
project(Culprit VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Finds the line that makes a C or C++ test fail, and says why")

if(NOT LINUX OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8 OR CMAKE_C_BYTE_ORDER STREQUAL BIG_ENDIAN)
  message(FATAL_ERROR "Culprit needs Linux on a 64-bit, little-endian processor.")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Programs find the plugin, the runtime and their data at ../lib/culprit.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/culprit)

set(CULPRIT_SANITIZERS "" CACHE STRING "Sanitizers for Culprit's own programs, as for -fsanitize=")

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_compile_options(-Wall -Wextra -Wno-missing-designated-field-initializers)
# Clang 22 reports a deprecation inside libstdc++ 12 wherever std::stable_sort is used.
add_compile_options(-Wno-deprecated-declarations)
add_link_options(-fuse-ld=lld)
include_directories(${PROJECT_SOURCE_DIR})

# Code that is loaded into the compiler or into users' tests must not link this.
add_library(culprit_sanitizers INTERFACE)
if(CULPRIT_SANITIZERS)
  target_compile_options(culprit_sanitizers
    INTERFACE -fsanitize=${CULPRIT_SANITIZERS} -fno-sanitize-recover=all)
  target_link_options(culprit_sanitizers INTERFACE -fsanitize=${CULPRIT_SANITIZERS})
endif()

# Makes culprit_<name> from every source below the current folder, linked to the other arguments.
function(culprit_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(culprit_${name} STATIC ${sources})
  target_link_libraries(culprit_${name} PUBLIC culprit_sanitizers ${ARGN})
endfunction()

# Adds each folder below the current one that has a build file.
function(culprit_subdirectories)
  file(GLOB build_files CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(build_file IN LISTS build_files)
    cmake_path(GET build_file PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

include(CTest)
culprit_subdirectories()
include(cmake/packaging.cmake)
