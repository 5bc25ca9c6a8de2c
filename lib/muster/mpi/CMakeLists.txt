file(GLOB sources CONFIGURE_DEPENDS *.cpp ../bindings/mpi/*.cpp)
add_library(muster_mpi SHARED ${sources})
add_library(muster::mpi ALIAS muster_mpi)
target_link_libraries(muster_mpi PUBLIC muster::muster MPI::MPI_CXX PRIVATE fmt::fmt)
target_link_options(muster_mpi PRIVATE LINKER:--no-undefined)
set_target_properties(muster_mpi PROPERTIES OUTPUT_NAME muster-mpi EXPORT_NAME mpi VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR})
