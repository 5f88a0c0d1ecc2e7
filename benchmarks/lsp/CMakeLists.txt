if(BUILD_TESTING)
  add_executable(lsp_benchmark latency.cpp)
  set_target_properties(lsp_benchmark
    PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
  target_compile_options(lsp_benchmark PRIVATE -O1)
  target_link_libraries(lsp_benchmark PRIVATE culprit_lsp_client)
  add_dependencies(lsp_benchmark culprit)
endif()
