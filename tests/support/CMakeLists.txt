culprit_library(test_support culprit_support nlohmann_json::nlohmann_json)
target_compile_definitions(culprit_test_support PRIVATE REPOSITORY="${PROJECT_SOURCE_DIR}")
