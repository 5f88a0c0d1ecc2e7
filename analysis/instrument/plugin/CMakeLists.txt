file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB shared_sources CONFIGURE_DEPENDS ../../program/*.cpp ../../support/*.cpp)
# The compiler that loads the plugin has no sanitizer runtime, so a sanitized build cannot lend it
# the libraries. Clang's and LLVM's own symbols come from that compiler.
if(CULPRIT_SANITIZERS)
  add_library(culprit_plugin MODULE ${sources} ${shared_sources})
  target_link_libraries(culprit_plugin PRIVATE fmt::fmt PkgConfig::xxhash)
else()
  add_library(culprit_plugin MODULE ${sources})
  target_link_libraries(culprit_plugin PRIVATE culprit_program)
endif()
target_include_directories(culprit_plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# The assertions in LLVM's headers would slow every compilation of the user's.
target_compile_definitions(culprit_plugin PRIVATE $<$<CONFIG:Release>:NDEBUG>)
set_target_properties(culprit_plugin PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
target_link_options(culprit_plugin PRIVATE -Wl,--as-needed -Wl,-Bsymbolic-functions)
add_dependencies(culprit_plugin culprit_runtime)
