add_subdirectory(client)
culprit_tests(lsp culprit_lsp culprit_lsp_client)
add_dependencies(lsp_tests culprit)
