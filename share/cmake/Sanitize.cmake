# Applies MUSTER_SANITIZE to every C and C++ target that is defined after it.
if(MUSTER_SANITIZE STREQUAL thread)
  set(sanitizer -fsanitize=thread)
  set(runtime tsan)
elseif(MUSTER_SANITIZE MATCHES "^(address|fuzz)$")
  set(sanitizer -fsanitize=address,undefined,float-cast-overflow)
  set(runtime asan)
else()
  message(FATAL_ERROR "MUSTER_SANITIZE must be address, thread or fuzz, not '${MUSTER_SANITIZE}'")
endif()

add_compile_options(${sanitizer} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
if(runtime STREQUAL asan)
  # An index past a vector's size often stays within its capacity, where ASan does not see it.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  if(MUSTER_SANITIZE STREQUAL fuzz)
    message(FATAL_ERROR "MUSTER_SANITIZE=fuzz needs Clang")
  endif()
  add_link_options(${sanitizer})
  return()
endif()

if(MUSTER_SANITIZE STREQUAL fuzz)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
# Clang links its runtime into programs alone unless told otherwise, which --no-undefined would refuse.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.${runtime}-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE runtime_library OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS ${runtime_library})
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.${runtime}.so
                  OUTPUT_VARIABLE runtime_library OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
cmake_path(GET runtime_library PARENT_PATH runtime_folder)
add_link_options("$<$<LINK_LANGUAGE:C,CXX>:${sanitizer}>" $<$<LINK_LANGUAGE:C,CXX>:-shared-libsan>
                 "$<$<LINK_LANGUAGE:Fortran>:LINKER:--no-as-needed,${runtime_library}>"
                 LINKER:-rpath,${runtime_folder})
