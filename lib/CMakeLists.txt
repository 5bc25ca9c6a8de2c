find_package(simdjson REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

# The private headers, and the public ones.
add_library(muster_headers INTERFACE)
target_include_directories(muster_headers INTERFACE . include)

# The unit tests link these objects, to reach what the shared library hides.
add_library(muster_objects OBJECT)
muster_find_folders(folders muster)
# These are parts of other libraries, of modules and of helper programs.
list(FILTER folders EXCLUDE REGEX "/(mpi|record|module|server)(/|$)|/formats/.*/helper$")
if(MUSTER_SANITIZE STREQUAL thread)
  set(other_scheduler scheduler_tbb.cpp)
else()
  set(other_scheduler scheduler_plain.cpp)
  # Only so that the linter finds its command.
  add_library(muster_plain_scheduler OBJECT EXCLUDE_FROM_ALL muster/base/threads/scheduler_plain.cpp)
  target_link_libraries(muster_plain_scheduler PRIVATE muster_headers)
endif()
# Makes one unit of these folders of muster/. Each of those that are not named gets a unit of its own.
macro(library_unit level)
  set(named ${ARGN})
  list(TRANSFORM named PREPEND muster/)
  list(REMOVE_ITEM folders ${named})
  muster_add_unit(muster_objects ${level} ${named} EXCEPT ${other_scheduler})
endmacro()
library_unit(FASTEST array array/codec)
library_unit(FASTEST array/query)
library_unit("" array/reduce)
# Loops that skip missing values then vectorise, and their tails give the same bits as their bodies.
set_property(SOURCE ${PROJECT_BINARY_DIR}/units/lib/muster/array/reduce.cpp APPEND
             PROPERTY COMPILE_OPTIONS -fno-trapping-math -ffp-contract=off)
library_unit(FASTEST trace trace/codec)
library_unit(FASTEST trace/journal)
library_unit(FASTEST trace/merge)
library_unit(FASTEST trace/native)
library_unit(FASTEST formats/trace/chrome/read formats/trace/json)
library_unit(FASTEST formats/trace/mpe/clog2 formats/trace/mpe/clog2/layout)
library_unit("" base base/helper base/memory base/table base/text base/threads)
library_unit("" array/conventions array/text)
library_unit("" trace/analysis trace/analysis/stats trace/analysis/waits)
library_unit("" trace/text trace/analysis/stuck trace/clocks trace/matching)
library_unit("" formats formats/row formats/trace formats/trace/chrome formats/trace/otf2 formats/trace/perfetto)
library_unit("" formats/array/flat formats/array/placing)
library_unit("" formats/trace/chrome/common formats/trace/chrome/write formats/trace/viewer)
library_unit("" formats/trace/mpe formats/trace/mpe/alog formats/trace/mpe/clog)
library_unit("" plot plot/array plot/trace plot/report)
library_unit(QUICK array/live trace/live)
library_unit(QUICK formats/array/adios formats/array/mitgcm)
library_unit(QUICK formats/array/xdmf)
library_unit(QUICK formats/array/zarr)
library_unit(QUICK operations operations/removal)
foreach(folder ${folders})
  muster_add_unit(muster_objects ${folder})
endforeach()
target_link_libraries(muster_objects PUBLIC muster_headers fmt::fmt simdjson::simdjson TBB::tbb PkgConfig::zstd
                                            PkgConfig::utf8proc PkgConfig::xxhash ZLIB::ZLIB)
target_compile_definitions(muster_objects PUBLIC ZLIB_CONST PRIVATE MUSTER_VERSION="${PROJECT_VERSION}")

# Some builds of xxHash can choose their vector code at run time.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::xxhash)
check_symbol_exists(XXH3_64bits_dispatch xxh_x86dispatch.h MUSTER_HAVE_XXH_DISPATCH)
if(MUSTER_HAVE_XXH_DISPATCH)
  target_compile_definitions(muster_objects PRIVATE MUSTER_HAVE_XXH_DISPATCH)
endif()

add_library(muster SHARED)
add_library(muster::muster ALIAS muster)
target_link_libraries(muster PRIVATE muster_objects)
target_include_directories(muster PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(muster PUBLIC cxx_std_20)
target_link_options(muster PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)
# For muster's own programs and modules. The examples link muster::muster, and so see only the public headers.
add_library(muster_internal INTERFACE)
add_library(muster::internal ALIAS muster_internal)
target_link_libraries(muster_internal INTERFACE muster muster_headers fmt::fmt)
muster_install_library(muster "Write, merge and query the per-rank files of parallel jobs")

muster_version_symbols(muster)

muster_install_headers(
  muster.h
  muster/base.hpp
  muster/array/variable.hpp
  muster/array/dataset.hpp
  muster/array/reader.hpp
  muster/array/writer.hpp
  muster/array/live/step_reader.hpp
  muster/trace/event.hpp
  muster/trace/trace.hpp
  muster/trace/log_writer.hpp
  muster/trace/clocks/shift.hpp
  muster/trace/query/answers.hpp
  muster/trace/query/cursor.hpp
  muster/trace/query/search.hpp
  muster/formats/array_formats.hpp
  muster/formats/grid_reader.hpp
  muster/formats/options.hpp
  muster/formats/trace_formats.hpp
  muster/record/annotate.h)
if(MPI_FOUND)
  muster_install_headers(muster_mpi.h muster/mpi/logs.hpp muster/mpi/merge.hpp muster/mpi/staging.hpp)
endif()

# Loaded when a file needs it, from the folder "muster" beside the library. Its target is muster_NAME.
function(muster_add_module name)
  add_library(muster_${name} MODULE ${ARGN})
  target_link_libraries(muster_${name} PRIVATE muster::internal)
  target_link_options(muster_${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(muster_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                                                  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/muster)
  muster_set_search_path(muster_${name} $ORIGIN/..)
  install(TARGETS muster_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/muster)
endfunction()

add_subdirectory(muster/array/conventions)
add_subdirectory(muster/base/helper)
add_subdirectory(muster/formats/array/adios)
add_subdirectory(muster/formats/array/hdf5)
add_subdirectory(muster/formats/array/zarr)
add_subdirectory(muster/formats/trace/otf2)
add_subdirectory(muster/formats/trace/perfetto)
add_subdirectory(muster/plot)
add_subdirectory(muster/trace/journal)
add_subdirectory(python)
if(MPI_FOUND)
  add_subdirectory(muster/mpi)
  add_subdirectory(muster/record)
endif()
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 11)
  # It cannot read back a module that has an argument of any type and rank.
  muster_leave_out("${CMAKE_Fortran_COMPILER} is older than gfortran 11: the Fortran modules are not built")
elseif(CMAKE_Fortran_COMPILER)
  add_subdirectory(muster/bindings/fortran)
endif()
