set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(make-shape make_shape.cpp)
target_link_libraries(make-shape PRIVATE muster::muster)

add_executable(make-halo make_halo.cpp halo.cpp halo_clog2.cpp halo_native.cpp)
target_link_libraries(make-halo PRIVATE muster::internal)

pkg_check_modules(otf2 IMPORTED_TARGET otf2)
if(NOT otf2_FOUND)
  muster_leave_out("libotf2, a baseline, was not found: the benchmark cannot run")
  return()
endif()
target_sources(make-halo PRIVATE halo_otf2.cpp otf2_archive.cpp)
target_link_libraries(make-halo PRIVATE PkgConfig::otf2)
target_compile_definitions(make-halo PRIVATE MUSTER_HAVE_OTF2)

add_executable(otf2-rewrite otf2_rewrite.cpp otf2_archive.cpp)
target_link_libraries(otf2-rewrite PRIVATE PkgConfig::otf2)
