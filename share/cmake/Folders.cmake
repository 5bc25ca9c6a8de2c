# The C++ files of a folder are compiled as one unit. Most of a compiler's time goes into the standard library's headers
# and templates, and it then does that work once for the folder. The price: two files of a folder cannot use one name
# in their unnamed namespaces.

# muster_add_folders(TARGET [QUICK | FASTEST] FOLDER... [EXCEPT FILE...]). A folder's own folders are not included.
#   QUICK    optimises little, for code that runs once for each file or command, or that waits for a library.
#   FASTEST  is for loops that the benchmark shows to gain from it.
function(muster_add_folders target)
  cmake_parse_arguments(arg "QUICK;FASTEST" "" EXCEPT ${ARGN})
  set(options -iquote${PROJECT_SOURCE_DIR} $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if(arg_QUICK)
    list(APPEND options $<$<CONFIG:Release>:-O1>)
  elseif(arg_FASTEST)
    # GCC's budget for inlining is meant for one file, and a whole folder soon uses it up.
    list(APPEND options $<$<CONFIG:Release>:-O3> $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)
  else()
    list(APPEND options $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
  endif()
  foreach(folder ${arg_UNPARSED_ARGUMENTS})
    get_filename_component(folder ${folder} ABSOLUTE)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
    foreach(file ${arg_EXCEPT})
      list(FILTER sources EXCLUDE REGEX "/${file}$")
    endforeach()
    list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
    string(JOIN "" text ${sources})
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${folder})
    set(unit ${PROJECT_BINARY_DIR}/units/${name}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${text}" @ONLY)
    target_sources(${target} PRIVATE ${unit})
    set_source_files_properties(${unit} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS "${options}")
  endforeach()
endfunction()

# Sets `result` to these folders and all below them that hold C++ files.
function(muster_find_folders result)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  list(TRANSFORM found REPLACE "/?[^/]+$" "/.")
  list(TRANSFORM found REPLACE "^/" "")
  list(TRANSFORM found REPLACE "/\\.$" "")
  list(REMOVE_DUPLICATES found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()
