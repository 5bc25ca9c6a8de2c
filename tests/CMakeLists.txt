add_subdirectory(programs/faults)
add_subdirectory(unit)
add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(programs/interop)
add_subdirectory(programs/bindings)
if(MPI_FOUND)
  add_subdirectory(programs/mpi)
  add_subdirectory(programs/record)
endif()

# Debian's NumPy and pytest belong to the system's Python, which need not be the first on the PATH.
find_program(MUSTER_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME cli COMMAND ${MUSTER_PYTHON} -B -m pytest -q -rs -p no:cacheprovider -n auto --maxprocesses 8
                          ${CMAKE_CURRENT_SOURCE_DIR}/cli)
set_tests_properties(cli PROPERTIES TIMEOUT 2400 ENVIRONMENT MUSTER_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
