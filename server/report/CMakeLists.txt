culprit_library(report culprit_pipeline culprit_diagnosis culprit_protocol)
target_compile_definitions(culprit_report PRIVATE CULPRIT_VERSION="${PROJECT_VERSION}")
