file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../bindings/c/mpi/*.cpp)
add_library(muster_mpi SHARED ${sources})
add_library(muster::mpi ALIAS muster_mpi)
# A user's program has its own MPI target, for its own language.
target_link_libraries(muster_mpi PUBLIC muster::muster $<BUILD_INTERFACE:MPI::MPI_CXX> PRIVATE fmt::fmt)
target_link_options(muster_mpi PRIVATE LINKER:--no-undefined)
muster_install_library(muster_mpi "Merging and staging under MPI" muster)
muster_limit_exports(muster_mpi)
