pkg_check_modules(blosc IMPORTED_TARGET blosc)
if(NOT blosc_FOUND)
  muster_leave_out("Blosc was not found: muster will not write Zarr, or read the stores that use Blosc")
  return()
endif()

muster_add_module(blosc module/blosc.cpp)
target_link_libraries(muster_blosc PRIVATE PkgConfig::blosc)
