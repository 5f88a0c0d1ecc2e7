culprit_library(evaluation culprit_pipeline)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET GLOBAL tomlplusplus)
target_link_libraries(culprit_evaluation PRIVATE PkgConfig::toml)
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR}
  CALL target_link_libraries culprit PRIVATE culprit_evaluation)
