if(BUILD_TESTING)
  add_executable(inference_benchmark inference.cpp)
  set_target_properties(inference_benchmark
    PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
  target_link_libraries(inference_benchmark PRIVATE culprit_tpp)
endif()
