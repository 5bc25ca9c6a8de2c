pkg_check_modules(otf2 IMPORTED_TARGET otf2>=3.0)
if(NOT otf2_FOUND)
  muster_leave_out("libotf2 3 was not found: muster will not read or write OTF2")
  return()
endif()

muster_add_module(otf2)
muster_add_unit(muster_otf2 module module/write)
muster_add_unit(muster_otf2 module/read)
muster_add_unit(muster_otf2 QUICK module/original)
# A copy has the old kinds of records that its original has.
target_compile_options(muster_otf2 PRIVATE -Wno-deprecated-declarations)
target_link_libraries(muster_otf2 PRIVATE PkgConfig::otf2)
