cmake_minimum_required(VERSION 3.22)
project(muster VERSION 0.2.0 LANGUAGES C CXX DESCRIPTION "Merge and query the per-rank files of parallel jobs")

option(MUSTER_TESTS "Build the tests and the benchmark" OFF)
option(MUSTER_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)
set(MUSTER_SANITIZE "" CACHE STRING "Build with sanitizers: address (ASan and UBSan), thread, or fuzz (needs Clang)")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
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
  add_compile_options(-Wno-restrict -Wno-stringop-overflow)  # GCC 12 gives them for "literal" + std::string.
elseif(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  add_compile_options(-Wno-deprecated-declarations)  # Clang gives it for std::stable_sort in libstdc++ 12.
endif()
if(MUSTER_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
if(MUSTER_SANITIZE)
  include(share/cmake/Sanitize.cmake)
endif()

# Before glibc 2.34, these are libraries of their own.
foreach(language C CXX)
  string(APPEND CMAKE_${language}_STANDARD_LIBRARIES " -ldl -pthread")
endforeach()

# Says what this build will lack, and keeps that for share/setup to repeat when the compiler's lines have gone by.
file(WRITE ${PROJECT_BINARY_DIR}/left-out "")
function(muster_leave_out text)
  message(STATUS "${text}")
  file(APPEND ${PROJECT_BINARY_DIR}/left-out "${text}\n")
endfunction()

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  # The options above are for C and C++.
  get_directory_property(options COMPILE_OPTIONS)
  list(TRANSFORM options REPLACE ".+" "$<$<COMPILE_LANGUAGE:C,CXX>:\\0>")
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
else()
  muster_leave_out("No Fortran compiler was found: the Fortran modules are not built")
endif()

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  # <fmt/core.h> is the quickest way to fmt::format in older releases, and has it in newer ones only on request.
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings that MPI 3 removed")
find_package(MPI COMPONENTS CXX)
if(NOT MPI_FOUND)
  muster_leave_out("MPI was not found: muster-mpi and the examples are not built")
endif()

include(share/cmake/Folders.cmake)
include(share/cmake/Install.cmake)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(man)
add_subdirectory(share/examples)
if(MUSTER_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(MUSTER_SANITIZE STREQUAL fuzz)
  add_subdirectory(tests/fuzz)
endif()
include(share/cmake/Packages.cmake)
