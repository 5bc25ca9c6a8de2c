pkg_check_modules(otf2 IMPORTED_TARGET otf2>=3.0)
if(NOT otf2_FOUND)
  message(STATUS "libotf2 3 was not found: muster will not read or write OTF2")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS module/*.cpp)
muster_add_module(otf2 ${sources})
target_link_libraries(muster_otf2 PRIVATE PkgConfig::otf2)
