# Shared, so that a program and the libraries that it opens have one log between them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(culprit_runtime SHARED ${sources})
target_compile_definitions(culprit_runtime PRIVATE _GNU_SOURCE)
target_compile_options(culprit_runtime PRIVATE -O2 -fno-stack-protector -ftls-model=initial-exec)
target_link_options(culprit_runtime PRIVATE -static-libgcc -Wl,--exclude-libs,ALL -Wl,-z,nodelete -Wl,-z,now)
set_target_properties(culprit_runtime PROPERTIES C_VISIBILITY_PRESET hidden)
add_subdirectory(trial)
