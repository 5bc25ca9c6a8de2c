find_package(Threads REQUIRED)
add_library(muster_helper_server OBJECT EXCLUDE_FROM_ALL server/server.cpp)
target_link_libraries(muster_helper_server PUBLIC muster_headers Threads::Threads)
if(MUSTER_SANITIZE)
  # Sanitizers reserve terabytes of addresses, so a helper cannot limit its memory.
  target_compile_definitions(muster_helper_server PRIVATE MUSTER_SANITIZED)
endif()

# The program read-NAME in the folder "muster" beside the library. Its target is muster_read_NAME.
# The other arguments are those of muster_add_unit.
function(muster_add_helper name)
  add_executable(muster_read_${name})
  muster_add_unit(muster_read_${name} ${ARGN})
  target_link_libraries(muster_read_${name} PRIVATE muster_helper_server)
  set_target_properties(muster_read_${name} PROPERTIES OUTPUT_NAME read-${name}
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/muster)
endfunction()
