culprit_library(lsp culprit_protocol culprit_pipeline culprit_report)
target_compile_definitions(culprit_lsp PRIVATE CULPRIT_VERSION="${PROJECT_VERSION}")
