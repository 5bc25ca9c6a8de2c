# Programs that make inputs for the tests of other formats in tests/cli.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(sample-dump sample_dump.cpp)
target_link_libraries(sample-dump PRIVATE muster::muster)
