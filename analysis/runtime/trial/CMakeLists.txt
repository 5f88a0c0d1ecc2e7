# Goes by the runtime's name, so that it can stand in for it in programs that are already linked.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(culprit_trial_runtime SHARED ${sources} ../cases.c ../plan.c)
target_compile_definitions(culprit_trial_runtime PRIVATE _GNU_SOURCE CULPRIT_TRIAL)
target_compile_options(culprit_trial_runtime PRIVATE -O2 -fno-stack-protector -ftls-model=initial-exec)
target_link_options(culprit_trial_runtime PRIVATE -Wl,-z,nodelete -Wl,-z,now)
set_target_properties(culprit_trial_runtime PROPERTIES
  C_VISIBILITY_PRESET hidden
  OUTPUT_NAME culprit_runtime
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/trial)
configure_file(switches.h ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/trial/switches.h COPYONLY)
