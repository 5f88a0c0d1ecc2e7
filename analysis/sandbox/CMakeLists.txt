add_library(culprit_sandbox STATIC sandbox.cpp)
target_link_libraries(culprit_sandbox PUBLIC culprit_runner)

file(GLOB warden_sources CONFIGURE_DEPENDS warden/*.cpp)
# Without sanitizers, which cannot work in the first process of a sandbox.
add_executable(culprit-warden ${warden_sources})
target_link_options(culprit-warden PRIVATE -static)
set_target_properties(culprit-warden
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(culprit_sandbox culprit-warden culprit_trial_runtime)
