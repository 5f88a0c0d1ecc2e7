pkg_check_modules(toml REQUIRED IMPORTED_TARGET GLOBAL tomlplusplus)
culprit_library(runner culprit_trace nlohmann_json::nlohmann_json Boost::headers)
target_link_libraries(culprit_runner PRIVATE PkgConfig::toml)
target_compile_definitions(culprit_runner PRIVATE CULPRIT_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  CULPRIT_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}" CULPRIT_VERSION="${PROJECT_VERSION}")

# Static, since that starts sooner.
add_executable(culprit-supervisor supervisor.c)
target_link_options(culprit-supervisor PRIVATE -static)
set_target_properties(culprit-supervisor
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(culprit_runner culprit-supervisor)
