# Programs that tests/cli starts under mpirun.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(skewed-job skewed_job.cpp)
target_link_libraries(skewed-job PRIVATE muster::mpi)

add_executable(message-pieces message_pieces.cpp ${PROJECT_SOURCE_DIR}/lib/muster/mpi/transport.cpp)
target_link_libraries(message-pieces PRIVATE muster::mpi muster::internal)

add_executable(staged-job staged_job.cpp)
target_link_libraries(staged-job PRIVATE muster::mpi muster::internal)

add_executable(step-lister step_lister.cpp)
target_link_libraries(step-lister PRIVATE muster::mpi)

add_executable(output-steps ../../bench/output_steps.cpp)
target_link_libraries(output-steps PRIVATE muster::mpi)

add_library(fake-nfs MODULE fake_nfs.c)
set_target_properties(fake-nfs PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_compile_definitions(fake-nfs PRIVATE _DEFAULT_SOURCE)

# muster-mpi on the other family of MPI.
if(TARGET PkgConfig::mpich AND MUSTER_HAVE_OPEN_MPI AND NOT MUSTER_SANITIZE)
  add_executable(muster-mpich)
  foreach(unit lib/muster/mpi lib/muster/mpi/trace tools/mpi)
    target_sources(muster-mpich PRIVATE ${PROJECT_BINARY_DIR}/units/${unit}.cpp)
  endforeach()
  target_compile_options(muster-mpich PRIVATE -O0 -iquote${PROJECT_SOURCE_DIR} $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  target_compile_definitions(muster-mpich PRIVATE MPICH_SKIP_MPICXX)
  target_link_libraries(muster-mpich PRIVATE muster_cli PkgConfig::mpich)
endif()
