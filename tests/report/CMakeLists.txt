culprit_tests(report culprit_report)

add_test(NAME report.browser
         COMMAND ${PROJECT_SOURCE_DIR}/tests/editors/run reports $<TARGET_FILE:culprit>)
set_tests_properties(report.browser PROPERTIES SKIP_RETURN_CODE 77)
