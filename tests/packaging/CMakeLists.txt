culprit_tests(packaging)
target_compile_definitions(packaging_tests PRIVATE CULPRIT_VERSION="${PROJECT_VERSION}")
add_dependencies(packaging_tests culprit)
