# Programs that make inputs for the tests of other formats in tests/cli.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(sample-dump sample_dump.cpp)
target_link_libraries(sample-dump PRIVATE muster::internal)

pkg_check_modules(otf2 IMPORTED_TARGET otf2>=3.0)
if(otf2_FOUND)
  foreach(kind odd rich)
    add_executable(${kind}-otf2 ${kind}_otf2.cpp)
    target_link_libraries(${kind}-otf2 PRIVATE PkgConfig::otf2)
    # They write old kinds of records on purpose.
    target_compile_options(${kind}-otf2 PRIVATE -Wno-deprecated-declarations)
  endforeach()
endif()
