# Programs that tests/cli/product runs.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(c-user c_user.c)
target_link_libraries(c-user PRIVATE muster::muster)
add_executable(c-reader c_reader.c)
target_link_libraries(c-reader PRIVATE muster::muster)
set_target_properties(c-user c-reader PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

if(TARGET muster::fortran)
  add_executable(fortran-user fortran_user.f90)
  target_link_libraries(fortran-user PRIVATE muster::fortran)
endif()

if(TARGET wave)
  find_package(MPI COMPONENTS Fortran)
  add_executable(fortran-stager fortran_stager.f90)
  target_link_libraries(fortran-stager PRIVATE muster::mpi_fortran MPI::MPI_Fortran)
endif()
