find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(culprit ${sources})
target_compile_definitions(culprit PRIVATE CULPRIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(culprit PRIVATE culprit_report culprit_evaluation culprit_lsp CLI11::CLI11)
add_dependencies(culprit culprit_plugin culprit_wrappers)

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(TARGET culprit POST_BUILD
  COMMAND culprit generate man --output ${generated}/culprit.1
  COMMAND culprit generate bash --output ${generated}/culprit
  COMMAND culprit generate zsh --output ${generated}/_culprit
  COMMAND culprit generate fish --output ${generated}/culprit.fish)
