# The C++ files of a folder, or of a few small ones, are compiled as one unit. Most of a compiler's time goes into the
# standard library's headers and templates, and it then does that work once for them all. The price: two files of a
# unit cannot use one name in their unnamed namespaces.

# muster_add_unit(TARGET [QUICK | FASTEST] FOLDER... [EXCEPT FILE...]). A folder's own folders are not included.
#   QUICK    optimises little, for code that runs once for each file or command, or that waits for a library.
#   FASTEST  is for loops that the benchmark shows to gain from it.
function(muster_add_unit target)
  cmake_parse_arguments(arg "QUICK;FASTEST" "" EXCEPT ${ARGN})
  # The last lets GCC take 512 MiB before it first collects its garbage.
  set(gcc_options -Wno-subobject-linkage --param=ggc-min-heapsize=524288)
  if(arg_QUICK)
    set(level -O1)
  elseif(arg_FASTEST)
    set(level -O3)
    # GCC's budget for inlining is meant for one file, and a whole folder soon uses it up.
    list(APPEND gcc_options --param=inline-unit-growth=100)
  else()
    set(level "")
    list(APPEND gcc_options -fvect-cost-model=dynamic)
  endif()
  set(options -iquote${PROJECT_SOURCE_DIR} $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MUSTER_SANITIZE}>>>:${level}>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    list(APPEND options ${gcc_options})
  endif()

  set(text "")
  foreach(folder ${arg_UNPARSED_ARGUMENTS})
    get_filename_component(folder ${folder} ABSOLUTE)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
    foreach(file ${arg_EXCEPT})
      list(FILTER sources EXCLUDE REGEX "/${file}$")
    endforeach()
    list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
    string(APPEND text ${sources})
  endforeach()
  # It is called after its first folder.
  list(GET arg_UNPARSED_ARGUMENTS 0 first)
  get_filename_component(first ${first} ABSOLUTE)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${first})
  set(unit ${PROJECT_BINARY_DIR}/units/${name}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}" @ONLY)
  target_sources(${target} PRIVATE ${unit})
  set_source_files_properties(${unit} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_OPTIONS "${options}")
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
