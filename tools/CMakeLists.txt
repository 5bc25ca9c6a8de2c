find_package(CLI11 REQUIRED)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(muster_cli STATIC ${cli_sources})
target_include_directories(muster_cli PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(muster_cli PUBLIC muster::muster fmt::fmt PRIVATE CLI11::CLI11)

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS commands/*.cpp)
add_executable(muster_program ${command_sources})
target_link_libraries(muster_program PRIVATE muster_cli)
set_target_properties(muster_program PROPERTIES OUTPUT_NAME muster)

if(MPI_FOUND)
  file(GLOB mpi_sources CONFIGURE_DEPENDS mpi/*.cpp)
  add_executable(muster_mpi_program ${mpi_sources})
  target_link_libraries(muster_mpi_program PRIVATE muster_cli muster::mpi)
  set_target_properties(muster_mpi_program PROPERTIES OUTPUT_NAME muster-mpi)
endif()
