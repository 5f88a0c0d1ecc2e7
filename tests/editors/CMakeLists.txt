foreach(editor neovim vscode)
  add_test(NAME editors.${editor}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${editor} $<TARGET_FILE:culprit>)
  set_tests_properties(editors.${editor} PROPERTIES SKIP_RETURN_CODE 77 COST 100)
endforeach()
