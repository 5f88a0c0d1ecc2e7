#include "analysis/runner/build/cmake_downloads.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/support/words.h"

namespace culprit {
namespace {

/// A test framework that an installed package can stand in for.
struct StandIn {
  const char* name;  ///< As projects declare it to FetchContent, in lower case.
  const char* script;
};

constexpr const char* googletest_stand_in = R"cmake(
find_package(GTest CONFIG REQUIRED)
foreach(part gtest gtest_main gmock gmock_main)
  if(TARGET GTest::${part})
    add_library(${part} INTERFACE)
    target_link_libraries(${part} INTERFACE GTest::${part})
  endif()
endforeach()
)cmake";

constexpr std::array<StandIn, 4> stand_ins = {{
    {"googletest", googletest_stand_in},
    {"gtest", googletest_stand_in},
    {"catch2", R"cmake(
find_package(Catch2 CONFIG REQUIRED)
file(GLOB scripts "${Catch2_DIR}/*Catch*.cmake")
file(COPY ${scripts} DESTINATION "${CMAKE_CURRENT_SOURCE_DIR}/extras")
file(COPY ${scripts} DESTINATION "${CMAKE_CURRENT_SOURCE_DIR}/contrib")
)cmake"},
    {"doctest", R"cmake(
find_package(doctest CONFIG REQUIRED)
add_library(doctest INTERFACE)
target_link_libraries(doctest INTERFACE doctest::doctest)
file(GLOB scripts "${doctest_DIR}/doctest*.cmake")
file(COPY ${scripts} DESTINATION "${CMAKE_CURRENT_SOURCE_DIR}/scripts/cmake")
)cmake"},
}};

/// Dependencies outlast the copy, so that starting afresh does not wait for a failing download.
fs::path dependencies(const Workspace& workspace, const char* kind) {
  return workspace.project.state / "build" / kind;
}

std::string upper(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
}

std::vector<fs::path> content_of(const fs::path& folder) {
  std::error_code none;
  return {fs::directory_iterator(folder, none), {}};
}

/// The name of the last dependency that FetchContent turned to.
std::string last_download(std::string_view output) {
  constexpr std::string_view announcement = "-- Populating ";
  const std::size_t at = output.rfind(announcement);
  if (at == output.npos) return "a file";
  output.remove_prefix(at + announcement.size());
  return lower(output.substr(0, output.find('\n')));
}

ProcessResult attempt(const Workspace& workspace, Command cmake) {
  for (const char* kind : {"installed", "borrowed"}) {
    for (const fs::path& folder : content_of(dependencies(workspace, kind))) {
      const std::string variable = "-DFETCHCONTENT_SOURCE_DIR_" + upper(folder.filename());
      const auto sets_it = [&](const std::string& option) { return option.starts_with(variable); };
      if (std::ranges::none_of(workspace.plan.options, sets_it)) {
        cmake.arguments.push_back(variable + "=" + folder.string());
      }
    }
  }
  // CMake would go on retrying a download for more than twenty minutes.
  cmake.arguments.emplace_back("-DFETCHCONTENT_QUIET=OFF");
  ProcessResult result = workspace.attempt(configuring, cmake, [](std::string_view output) {
    return has_any(output, {"-- Retry after"});
  });
  if (result.end == ProcessResult::End::timed_out) {
    result.output +=
        fmt::format("\nCMake Error: Could not download {}\n", last_download(result.output));
  }
  return result;
}

}  // namespace

void borrow_downloads(const Workspace& workspace) {
  const fs::path borrowed = dependencies(workspace, "borrowed");
  fs::remove_all(borrowed);
  if (!workspace.plan.existing_build) return;
  std::error_code none;
  const fs::path downloads = workspace.project.root / *workspace.plan.existing_build / "_deps";
  for (const fs::directory_entry& entry : fs::directory_iterator(downloads, none)) {
    const std::string name = entry.path().filename();
    if (!name.ends_with("-src") || !entry.is_directory() || fs::is_empty(entry.path())) continue;
    fs::create_directories(borrowed);
    fs::copy(entry.path(), borrowed / name.substr(0, name.rfind('-')),
             fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }
}

ProcessResult configure_offline_if_need_be(const Workspace& workspace, const Command& cmake) {
  ProcessResult first = attempt(workspace, cmake);
  if (first.succeeded()) return first;
  for (const StandIn& stand_in : stand_ins) {
    const fs::path folder = dependencies(workspace, "installed") / stand_in.name;
    if (!has_any(first.output, {fmt::format("step for {} failed", stand_in.name),
                                fmt::format("Could not download {}\n", stand_in.name)}) ||
        fs::exists(folder)) {
      continue;
    }
    write_file(folder / "CMakeLists.txt",
               std::string("set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)") + stand_in.script);
    ProcessResult second = configure_offline_if_need_be(workspace, cmake);
    if (second.succeeded()) return second;
    fs::remove_all(folder);
  }
  return first;
}

void note_stand_ins(const Workspace& workspace) {
  for (const fs::path& folder : content_of(dependencies(workspace, "installed"))) {
    workspace.monitor.note(
        fmt::format("The download of {} failed, so the installed copy is used. "
                    "After `culprit clean` it is tried again.",
                    folder.filename().string()));
  }
}

}  // namespace culprit
