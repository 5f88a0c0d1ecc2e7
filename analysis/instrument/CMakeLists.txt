# Makes libculprit_<name>.so from every source below the current folder.
function(culprit_clang_plugin name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB shared_sources CONFIGURE_DEPENDS ../../program/*.cpp ../../support/*.cpp)
  # The compiler that loads the plugin has no sanitizer runtime, so a sanitized build cannot lend it
  # the libraries. Clang's and LLVM's own symbols come from that compiler.
  if(CULPRIT_SANITIZERS)
    add_library(culprit_${name} MODULE ${sources} ${shared_sources})
    target_link_libraries(culprit_${name} PRIVATE fmt::fmt PkgConfig::xxhash)
  else()
    add_library(culprit_${name} MODULE ${sources})
    target_link_libraries(culprit_${name} PRIVATE culprit_program)
  endif()
  target_include_directories(culprit_${name} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  # The assertions in LLVM's headers would slow every compilation of the user's.
  target_compile_definitions(culprit_${name} PRIVATE $<$<CONFIG:Release>:NDEBUG>)
  set_target_properties(culprit_${name} PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
  target_link_options(culprit_${name} PRIVATE -Wl,--as-needed -Wl,-Bsymbolic-functions)
endfunction()

culprit_subdirectories()
