# The package is plain Python. It calls python.so through ctypes, so one build serves every version of Python.
add_library(muster_python MODULE)
muster_add_unit(muster_python bridge)
target_link_libraries(muster_python PRIVATE muster::muster)
target_link_options(muster_python PRIVATE LINKER:--no-undefined)
set_target_properties(muster_python PROPERTIES PREFIX "" OUTPUT_NAME python
                                               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/muster)
muster_set_search_path(muster_python $ORIGIN/..)
install(TARGETS muster_python DESTINATION ${CMAKE_INSTALL_LIBDIR}/muster)

set(MUSTER_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python package is installed, below the prefix")
set(built ${PROJECT_BINARY_DIR}/python)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} muster/*.py muster/py.typed)
foreach(source ${sources})
  configure_file(${source} ${built}/${source} COPYONLY)
endforeach()
install(FILES ${sources} DESTINATION ${MUSTER_PYTHON_DIR}/muster)

# The file "bridge" leads from the package to python.so.
file(CONFIGURE OUTPUT ${built}/muster/bridge CONTENT "../../lib/muster/python.so")
file(RELATIVE_PATH way /${MUSTER_PYTHON_DIR}/muster /${CMAKE_INSTALL_LIBDIR}/muster/python.so)
file(CONFIGURE OUTPUT bridge CONTENT "${way}")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bridge DESTINATION ${MUSTER_PYTHON_DIR}/muster)

# xarray finds its back ends through such folders.
set(info muster-${PROJECT_VERSION}.dist-info)
file(GLOB outdated ${built}/*.dist-info)
list(REMOVE_ITEM outdated ${built}/${info})
if(outdated)
  file(REMOVE_RECURSE ${outdated})
endif()
configure_file(METADATA.in ${built}/${info}/METADATA @ONLY)
configure_file(entry_points.txt ${built}/${info}/entry_points.txt COPYONLY)
install(DIRECTORY ${built}/${info} DESTINATION ${MUSTER_PYTHON_DIR})
