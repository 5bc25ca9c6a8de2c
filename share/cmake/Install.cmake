# What `cmake --install` puts where. Every path from one part to another is relative, so that the prefix can move.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME muster)
# Keeps the places of dependencies that are not the system's.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Otherwise CMake pads the build's search path with an empty entry, which stands for the current folder.
function(muster_set_search_path target)
  list(REMOVE_DUPLICATES ARGN)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${ARGN}" BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# The target muster_x_y becomes libmuster-x-y.so, muster::x_y and muster-x-y.pc, which requires the other arguments.
function(muster_install_library target description)
  string(REPLACE _ - name ${target})
  string(REGEX REPLACE "^muster_" "" export_name ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${export_name}
                                             VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  muster_set_search_path(${target} $ORIGIN)
  install(TARGETS ${target} EXPORT muster INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

  set(requires ${ARGN})
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

  # For programs that link the build itself, where the Fortran modules lie apart from the headers.
  file(RELATIVE_PATH headers ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/pkgconfig ${PROJECT_SOURCE_DIR}/lib/include)
  set(more -I${PROJECT_BINARY_DIR}/include)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/pkgconfig/${name}.pc @ONLY)
endfunction()

function(muster_version_symbols target)
  set(script ${PROJECT_BINARY_DIR}/exports.map)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map.in ${script} @ONLY)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# By their paths in lib/include.
function(muster_install_headers)
  foreach(header ${ARGN})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${PROJECT_SOURCE_DIR}/lib/include/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
  endforeach()
endfunction()

function(muster_install_program target)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  muster_set_search_path(${target} $ORIGIN/${libraries} $ORIGIN/../lib)
  install(TARGETS ${target})
  get_target_property(name ${target} OUTPUT_NAME)
  install(FILES ${PROJECT_SOURCE_DIR}/share/completions/muster.bash RENAME ${name}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endfunction()

install(EXPORT muster NAMESPACE muster:: FILE muster-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/muster)
write_basic_package_version_file(muster-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/muster-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/muster)

# Under /usr, Debian's zsh looks only in the second.
foreach(folder site-functions vendor-completions)
  install(FILES share/completions/muster.zsh RENAME _muster DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()
install(DIRECTORY share/doc/ TYPE DOC)
install(DIRECTORY share/examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN CMakeLists.txt EXCLUDE)
