# Programs that make inputs for the tests of other formats in tests/cli.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(sample-dump sample_dump.cpp)
target_link_libraries(sample-dump PRIVATE muster::internal)

pkg_check_modules(otf2 IMPORTED_TARGET otf2>=3.0)
if(otf2_FOUND)
  add_executable(odd-otf2 odd_otf2.cpp)
  target_link_libraries(odd-otf2 PRIVATE PkgConfig::otf2)
  # It writes old kinds of records on purpose.
  target_compile_options(odd-otf2 PRIVATE -Wno-deprecated-declarations)
endif()
