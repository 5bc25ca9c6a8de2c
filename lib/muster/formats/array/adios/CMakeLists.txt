# ADIOS2 may bring its own C++ runtime, zstd and HDF5, so its reader is a program that links nothing else of ours.
find_package(ADIOS2 CONFIG QUIET COMPONENTS CXX)
if(NOT ADIOS2_FOUND OR ADIOS2_VERSION VERSION_LESS 2.9)
  muster_leave_out("ADIOS2 2.9 or later was not found: muster will not read ADIOS files. Set ADIOS2_DIR to add it")
  return()
endif()
if(TARGET adios2::cxx)
  set(adios2 adios2::cxx)
else()
  set(adios2 adios2::cxx11)
endif()

muster_add_helper(adios QUICK helper)
target_link_libraries(muster_read_adios PRIVATE ${adios2} ${CMAKE_DL_LIBS})
# The C++ runtime that lies beside the library is the one that it needs.
target_link_directories(muster_read_adios PRIVATE $<TARGET_FILE_DIR:${adios2}>)
muster_set_search_path(muster_read_adios)

# A package goes to other machines, which have ADIOS2 only where the system puts it.
if(NOT ADIOS2_DIR MATCHES "^/usr/lib")
  set(component COMPONENT this_machine)
endif()
install(TARGETS muster_read_adios DESTINATION ${CMAKE_INSTALL_LIBDIR}/muster ${component})
