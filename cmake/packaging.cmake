# What `cmake --install` installs, and the .deb that CPack makes of it.
#
# The programs find the rest at ../lib/culprit, so the folders are fixed and the tree can be moved.

set(CMAKE_INSTALL_MESSAGE NEVER)
set_target_properties(culprit culprit-cc culprit-c++ PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS culprit culprit-cc culprit-c++ DESTINATION bin)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} DESTINATION lib USE_SOURCE_PERMISSIONS)
# The builder's umask must not keep other users out.
install(CODE [[execute_process(COMMAND chmod -R u=rwX,go=rX
  "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/culprit" COMMAND_ERROR_IS_FATAL ANY)]])

set(generated ${PROJECT_BINARY_DIR}/generated)
foreach(program culprit culprit-cc culprit-c++)
  install(FILES ${generated}/culprit.1 DESTINATION share/man/man1 RENAME ${program}.1)
endforeach()
install(FILES ${generated}/culprit DESTINATION share/bash-completion/completions)
install(FILES ${generated}/_culprit DESTINATION share/zsh/site-functions)
install(FILES ${generated}/culprit.fish DESTINATION share/fish/vendor_completions.d)

install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/culprit)
install(DIRECTORY docs examples DESTINATION share/doc/culprit PATTERN build EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME culprit)
set(CPACK_PACKAGE_CONTACT "The Culprit project")
set(CPACK_PACKAGE_DESCRIPTION
    "Culprit builds a private copy of a project with probes, runs its tests, and
learns from those that pass. It ranks the lines that may be to blame for those
that fail, explains each, and offers small edits that make every test pass.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)

set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${llvm} (>= 1:${LLVM_PACKAGE_VERSION}), bubblewrap (>= 0.8)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "cmake, ninja-build, make, lld-${llvm}, libclang-rt-${llvm}-dev, graphviz, gdb | lldb-${llvm}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "meson, autoconf, automake, libtool, libgtest-dev")
include(CPack)
