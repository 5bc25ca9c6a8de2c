set(CMAKE_Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/include)

add_library(muster_fortran SHARED c_api.f90 base.f90 elements.f90 typed.F90 dumps.f90 steps.f90 logs.f90 muster.f90
                                  strides.c)
add_library(muster::fortran ALIAS muster_fortran)
target_link_libraries(muster_fortran PRIVATE muster::muster)
target_include_directories(muster_fortran PUBLIC $<BUILD_INTERFACE:${CMAKE_Fortran_MODULE_DIRECTORY}>)
muster_install_library(muster_fortran "The Fortran module muster")
install(DIRECTORY ${CMAKE_Fortran_MODULE_DIRECTORY}/ TYPE INCLUDE)

# Clang has a header of that name too, with another Fortran compiler's codes. This one is copied away from its
# neighbours, which are for another C compiler.
find_file(FORTRAN_BINDING ISO_Fortran_binding.h HINTS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} REQUIRED
          NO_CMAKE_FIND_ROOT_PATH)
configure_file(${FORTRAN_BINDING} binding/ISO_Fortran_binding.h COPYONLY)
target_include_directories(muster_fortran SYSTEM BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/binding)

if(TARGET muster::mpi)
  add_library(muster_mpi_fortran SHARED c_mpi_api.f90 mpi.f90)
  add_library(muster::mpi_fortran ALIAS muster_mpi_fortran)
  target_link_libraries(muster_mpi_fortran PUBLIC muster::fortran PRIVATE muster::mpi)
  muster_install_library(muster_mpi_fortran "The Fortran module muster_mpi" muster-fortran)
endif()
