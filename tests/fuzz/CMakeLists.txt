set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Linked from the objects, so that no module or helper lies beside it: libFuzzer could not see into another process,
# and would find other people's bugs. tests/cli damages the files that those read.
add_executable(fuzz arrays.cpp case.cpp indexes.cpp sealing.cpp targets.cpp traces.cpp typed_text.cpp)
target_link_libraries(fuzz PRIVATE muster_objects)
set_target_properties(fuzz PROPERTIES OUTPUT_NAME fuzzer)
if(TARGET muster_otf2)
  pkg_check_modules(otf2 REQUIRED otf2)
  target_sources(fuzz PRIVATE ${PROJECT_SOURCE_DIR}/lib/muster/formats/trace/otf2/module/read/framing.cpp)
  target_include_directories(fuzz SYSTEM PRIVATE ${otf2_INCLUDE_DIRS})
  target_compile_definitions(fuzz PRIVATE MUSTER_HAVE_OTF2)
endif()

if(MUSTER_SANITIZE STREQUAL fuzz)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer -static-libsan)
else()
  target_sources(fuzz PRIVATE replay.cpp)
endif()
