# Programs with known traffic, which tests/cli records.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
find_package(Threads REQUIRED)
find_package(MPI COMPONENTS C)
add_custom_target(record_programs)

foreach(name messages collectives sizes endings calls awkward hangs newer)
  add_executable(record-${name} ${name}.c)
  target_include_directories(record-${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib/include)
  target_link_libraries(record-${name} PRIVATE MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_definitions(record-${name} PRIVATE _GNU_SOURCE)
  add_dependencies(record_programs record-${name})
endforeach()

# The tests compile these themselves. It is only so that the linter finds their commands.
add_library(record-others OBJECT EXCLUDE_FROM_ALL cancelling.c foreign.c planted.c subtle_hangs.c tool.c unlogged.c)
target_link_libraries(record-others PRIVATE MPI::MPI_C)
target_compile_definitions(record-others PRIVATE _GNU_SOURCE)

# A program that meets MPI only in a library that it opens.
add_library(record-plugin MODULE calls.c)
target_link_libraries(record-plugin PRIVATE MPI::MPI_C)
set_target_properties(record-plugin PROPERTIES PREFIX "" C_VISIBILITY_PRESET default
                                               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_executable(record-loader loader.c)
target_link_libraries(record-loader PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(record_programs record-plugin record-loader)

# Through MPI's own compiler command, so that the project need not enable Fortran.
find_program(MUSTER_MPIFORT mpifort)
if(MUSTER_MPIFORT)
  execute_process(COMMAND ${MUSTER_MPIFORT} --version RESULT_VARIABLE no_fortran OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT MUSTER_MPIFORT OR no_fortran)
  muster_leave_out("No Fortran compiler was found: recording Fortran is not tested")
  return()
endif()
foreach(binding mpif mpi f08)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/record-ring-${binding})
  add_custom_command(OUTPUT ${program} DEPENDS ring.F90 VERBATIM
                     COMMAND ${MUSTER_MPIFORT} -DBINDING_${binding} ${CMAKE_CURRENT_SOURCE_DIR}/ring.F90 -o ${program})
  add_custom_target(record_ring_${binding} ALL DEPENDS ${program})
  add_dependencies(record_programs record_ring_${binding})
endforeach()
