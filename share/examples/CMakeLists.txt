set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings that MPI 3 removed")
find_package(MPI COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(STATUS "MPI was not found: the example is not built")
  return()
endif()

add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE muster::muster MPI::MPI_CXX)
