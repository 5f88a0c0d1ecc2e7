culprit_library(tpp culprit_program)
configure_file(default.model ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/default.model COPYONLY)
