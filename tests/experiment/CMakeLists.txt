culprit_tests(experiment culprit_pipeline)
target_sources(experiment_tests PRIVATE ../cli/subject.cpp)
add_dependencies(experiment_tests culprit)
