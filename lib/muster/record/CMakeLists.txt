# What runs inside a recorded program loads no library but the C library: the program may have other versions of them.
function(muster_add_guest target name)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE muster_headers)
  if(NOT MUSTER_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--as-needed)
  endif()
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                                             LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/muster)
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/muster)
endfunction()

muster_add_guest(muster_record record shim/dispatch.c shim/modules.c shim/stubs.c shim/withdrawal.c)
target_compile_definitions(muster_record PRIVATE _GNU_SOURCE)
# A stub must jump, and leave no frame. The table of symbols, which it changes, must not share a page with code.
target_compile_options(muster_record PRIVATE -O2 -fno-sanitize=all)
target_link_options(muster_record PRIVATE LINKER:--no-undefined LINKER:-z,separate-code)

add_executable(muster_write_log)
muster_add_unit(muster_write_log QUICK helper)
target_link_libraries(muster_write_log PRIVATE muster::internal)
set_target_properties(muster_write_log PROPERTIES OUTPUT_NAME write-log
                                                  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/muster)
muster_set_search_path(muster_write_log $ORIGIN/..)
install(TARGETS muster_write_log DESTINATION ${CMAKE_INSTALL_LIBDIR}/muster)

include(CheckCXXSymbolExists)
include(CheckLinkerFlag)
set(static_runtime -static-libstdc++ -static-libgcc)
check_linker_flag(CXX "${static_runtime}" MUSTER_HAVE_STATIC_RUNTIME)
if(NOT MUSTER_HAVE_STATIC_RUNTIME OR MUSTER_SANITIZE)
  message(STATUS "The recorder loads the C++ library, which may clash with a recorded program's own")
  set(static_runtime "")
endif()

# It takes only the headers of an MPI. The functions come from the program's library.
function(muster_add_recorder family)
  if(TARGET muster_record_${family})
    return()
  endif()
  muster_add_guest(muster_record_${family} record-${family})
  muster_add_unit(muster_record_${family} FASTEST rank job)
  muster_add_unit(muster_record_${family} wrappers)
  target_include_directories(muster_record_${family} SYSTEM PRIVATE ${ARGN})
  target_compile_definitions(muster_record_${family} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  # So it needs no unwinder of its own when the program's error handler throws through it.
  target_compile_options(muster_record_${family} PRIVATE -fno-exceptions -funwind-tables)
  # A vector load of members that have just been stored stalls the processor.
  target_compile_options(muster_record_${family} PRIVATE -fno-tree-slp-vectorize)
  target_link_options(muster_record_${family} PRIVATE ${static_runtime} LINKER:--gc-sections
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/recorder.map)
endfunction()

set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
check_cxx_symbol_exists(OPEN_MPI mpi.h MUSTER_HAVE_OPEN_MPI)
check_cxx_symbol_exists(MPICH_NUMVERSION mpi.h MUSTER_HAVE_MPICH)
if(MUSTER_HAVE_OPEN_MPI)
  muster_add_recorder(openmpi ${MPI_CXX_INCLUDE_DIRS})
elseif(MUSTER_HAVE_MPICH)
  muster_add_recorder(mpich ${MPI_CXX_INCLUDE_DIRS})
else()
  muster_add_recorder(other ${MPI_CXX_INCLUDE_DIRS})
  string(JOIN : libraries ${MPI_CXX_LIBRARIES})
  target_compile_definitions(muster_record_other PRIVATE MUSTER_MPI_LIBRARIES="${libraries}")
endif()

pkg_check_modules(openmpi QUIET ompi-c)
if(openmpi_FOUND)
  muster_add_recorder(openmpi ${openmpi_INCLUDE_DIRS})
endif()
pkg_check_modules(mpich QUIET IMPORTED_TARGET GLOBAL mpich)
if(mpich_FOUND)
  muster_add_recorder(mpich ${mpich_INCLUDE_DIRS})
endif()
