# Preloaded into the programs by tests/cli.
add_library(faults MODULE faults.cpp)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests CXX_VISIBILITY_PRESET default)
