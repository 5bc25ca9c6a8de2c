add_library(muster_mpi SHARED)
muster_add_unit(muster_mpi QUICK . array staging ../bindings/c/mpi)
muster_add_unit(muster_mpi trace)
add_library(muster::mpi ALIAS muster_mpi)
# A user's program has its own MPI target, for its own language.
target_link_libraries(muster_mpi PUBLIC muster::muster $<BUILD_INTERFACE:MPI::MPI_CXX> PRIVATE muster::internal)
target_link_options(muster_mpi PRIVATE LINKER:--no-undefined)
muster_install_library(muster_mpi "Merging and staging under MPI" muster)
muster_version_symbols(muster_mpi)
