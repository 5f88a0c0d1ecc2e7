find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(culprit ${sources})
target_compile_definitions(culprit PRIVATE CULPRIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(culprit PRIVATE culprit_report $<TARGET_NAME_IF_EXISTS:culprit_evaluation> $<TARGET_NAME_IF_EXISTS:culprit_lsp> CLI11::CLI11)
add_dependencies(culprit culprit_plugin culprit_wrappers)
