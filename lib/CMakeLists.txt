find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     muster/base/*.cpp muster/container/*.cpp muster/array/*.cpp muster/trace/*.cpp muster/formats/*.cpp
     muster/bindings/*.cpp)
list(FILTER sources EXCLUDE REGEX "/formats/[^/]+/module/|/muster/bindings/mpi/[^/]+$")
if(MUSTER_SANITIZE STREQUAL thread)
  list(FILTER sources EXCLUDE REGEX "/scheduler_tbb.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/scheduler_plain.cpp$")
endif()

# The unit tests link these objects, to reach what the shared library hides.
add_library(muster_objects OBJECT ${sources})
target_include_directories(muster_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(muster_objects PUBLIC fmt::fmt simdjson::simdjson TBB::tbb PkgConfig::zstd PkgConfig::xxhash
                                            ZLIB::ZLIB)
target_include_directories(muster_objects SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
set_source_files_properties(muster/base/version.cpp PROPERTIES COMPILE_DEFINITIONS MUSTER_VERSION="${PROJECT_VERSION}")
if(MUSTER_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Halves the time of a build that no compiler cache is likely to hold.
  target_precompile_headers(muster_objects PRIVATE <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex>
                            <optional> <ranges> <span> <string> <unordered_map> <variant> <vector> <fmt/format.h>)
endif()

# Some builds of xxHash can choose their vector code at run time.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::xxhash)
check_symbol_exists(XXH3_64bits_dispatch xxh_x86dispatch.h MUSTER_HAVE_XXH_DISPATCH)
if(MUSTER_HAVE_XXH_DISPATCH)
  set_source_files_properties(muster/container/checksum.cpp PROPERTIES COMPILE_DEFINITIONS MUSTER_HAVE_XXH_DISPATCH)
endif()

add_library(muster SHARED)
add_library(muster::muster ALIAS muster)
target_link_libraries(muster PRIVATE muster_objects)
target_include_directories(muster PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(muster PUBLIC cxx_std_20)
target_link_options(muster PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)
set_target_properties(muster PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Loaded when a file needs it, from the folder "muster" beside the library.
function(muster_add_module name)
  add_library(muster_${name} MODULE ${ARGN})
  target_link_libraries(muster_${name} PRIVATE muster::muster fmt::fmt)
  target_link_options(muster_${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(muster_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                                                  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/muster)
endfunction()

add_subdirectory(muster/formats/bp)
add_subdirectory(muster/formats/hdf5)
add_subdirectory(muster/formats/otf2)
if(MPI_FOUND)
  add_subdirectory(muster/mpi)
  add_subdirectory(muster/record)
endif()
if(CMAKE_Fortran_COMPILER)
  add_subdirectory(muster/bindings/fortran)
endif()
