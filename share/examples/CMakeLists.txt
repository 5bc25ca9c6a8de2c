if(MPI_FOUND)
  add_executable(heat heat.cpp)
  target_link_libraries(heat PRIVATE muster::mpi)
endif()
