# Listeners are compiled into users' tests, so they are installed as source.
file(GLOB listeners CONFIGURE_DEPENDS *.h)
foreach(file IN LISTS listeners)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/listeners/${name} COPYONLY)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/analysis/runtime/marks.h
               ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/listeners/marks.h COPYONLY)
