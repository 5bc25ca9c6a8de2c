pkg_check_modules(otf2 IMPORTED_TARGET otf2>=3.0)
if(NOT otf2_FOUND)
  message(STATUS "libotf2 3 was not found: muster will not read or write OTF2")
  return()
endif()

muster_add_module(otf2)
muster_add_folders(muster_otf2 module module/read module/write)
target_link_libraries(muster_otf2 PRIVATE PkgConfig::otf2)
