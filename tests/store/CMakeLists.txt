culprit_tests(store culprit_pipeline)
add_dependencies(store_tests culprit)
