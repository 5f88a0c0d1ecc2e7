add_library(culprit_wrapper STATIC invocation.cpp wrapper.cpp)
target_link_libraries(culprit_wrapper PUBLIC culprit_runner)

add_executable(culprit-cc main.cpp)
add_executable(culprit-c++ main.cpp)
target_compile_definitions(culprit-cc PRIVATE CULPRIT_WRAPS_CXX=false)
target_compile_definitions(culprit-c++ PRIVATE CULPRIT_WRAPS_CXX=true)
target_link_libraries(culprit-cc PRIVATE culprit_wrapper)
target_link_libraries(culprit-c++ PRIVATE culprit_wrapper)

add_executable(culprit-recipe recipe_main.cpp)
target_link_libraries(culprit-recipe PRIVATE culprit_runner)
set_target_properties(culprit-recipe
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

# All that a build of a user's project runs from this folder.
add_custom_target(culprit_wrappers DEPENDS culprit-cc culprit-c++ culprit-recipe)
