cmake_minimum_required(VERSION 3.22)
project(muster VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Merge and query the per-rank files of parallel jobs")

option(MUSTER_TESTS "Build the tests and the benchmark" OFF)
option(MUSTER_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Designated initialisers leave members at their defaults on purpose. Fused multiply-adds would round times
# differently from one machine to the next.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -ffp-contract=off -fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC 12 gives it for any "literal" + std::string.
endif()
if(MUSTER_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings that MPI 3 removed")
find_package(MPI COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(STATUS "MPI was not found: muster-mpi and the examples are not built")
endif()

add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(man)
add_subdirectory(share/examples)
if(MUSTER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
