# HDF5 and netCDF go together, since a netCDF-4 file is both.
find_package(HDF5 COMPONENTS C HL)
pkg_check_modules(netcdf IMPORTED_TARGET netcdf)
pkg_check_modules(deflate IMPORTED_TARGET libdeflate)
if(NOT HDF5_FOUND OR NOT netcdf_FOUND OR NOT deflate_FOUND)
  muster_leave_out("HDF5, netCDF or libdeflate was not found: muster will not read or write HDF5 and netCDF")
  return()
endif()

# Debian's libhdf5.so is a link from a folder that has nothing to load. That folder would go into the search path,
# where the loader would look for each library in vain.
get_target_property(libraries HDF5::HDF5 INTERFACE_LINK_LIBRARIES)
set_property(TARGET HDF5::HDF5 PROPERTY INTERFACE_LINK_LIBRARIES)
foreach(library ${libraries})
  if(IS_ABSOLUTE ${library})
    file(REAL_PATH ${library} library)
  endif()
  set_property(TARGET HDF5::HDF5 APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${library})
endforeach()

# Writing needs no process of its own, since the libraries then see no input.
muster_add_module(hdf5)
muster_add_unit(muster_hdf5 QUICK module ../netcdf/module EXCEPT inflate.cpp)
target_link_libraries(muster_hdf5 PRIVATE HDF5::HDF5 PkgConfig::netcdf PkgConfig::deflate)

muster_add_module(inflate module/inflate.cpp)
target_link_libraries(muster_inflate PRIVATE PkgConfig::deflate)

muster_add_helper(hdf5 QUICK helper)
target_link_libraries(muster_read_hdf5 PRIVATE muster::internal HDF5::HDF5)
muster_set_search_path(muster_read_hdf5 $ORIGIN/..)
install(TARGETS muster_read_hdf5 DESTINATION ${CMAKE_INSTALL_LIBDIR}/muster)
