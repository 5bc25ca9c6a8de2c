# One module for HDF5 and netCDF, since a netCDF-4 file is both.
find_package(HDF5 COMPONENTS C HL)
pkg_check_modules(netcdf IMPORTED_TARGET netcdf)
pkg_check_modules(deflate IMPORTED_TARGET libdeflate)
if(NOT HDF5_FOUND OR NOT netcdf_FOUND OR NOT deflate_FOUND)
  message(STATUS "HDF5, netCDF or libdeflate was not found: muster will not read or write HDF5 and netCDF")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS module/*.cpp ../netcdf/module/*.cpp)
muster_add_module(hdf5 ${sources})
target_link_libraries(muster_hdf5 PRIVATE HDF5::HDF5 PkgConfig::netcdf PkgConfig::deflate)
