file(GLOB sources CONFIGURE_DEPENDS *.scd)
find_program(SCDOC scdoc)
if(NOT SCDOC)
  muster_leave_out("scdoc was not found: the man pages are not built. Their sources, man/*.scd, read as plain text")
  install(FILES ${sources} DESTINATION ${CMAKE_INSTALL_DOCDIR}/man)
  return()
endif()

# NAME.SECTION.scd becomes build/man/manSECTION/NAME.SECTION, so that `man -M build/man NAME` finds it.
foreach(source ${sources})
  cmake_path(GET source STEM LAST_ONLY page)
  string(REGEX MATCH "[0-9]$" section ${page})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/man${section}/${page})
  add_custom_command(OUTPUT ${output} DEPENDS ${source}
                     COMMAND ${CMAKE_COMMAND} -E make_directory man${section}
                     COMMAND ${SCDOC} < ${source} > ${output})
  install(FILES ${output} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
  list(APPEND pages ${output})
endforeach()
add_custom_target(man_pages ALL DEPENDS ${pages})
