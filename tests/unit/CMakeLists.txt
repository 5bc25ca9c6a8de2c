find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

add_executable(muster_unit_tests support/main.cpp)
muster_find_folders(folders .)
foreach(folder ${folders})
  muster_add_unit(muster_unit_tests ${folder} EXCEPT main.cpp)
endforeach()
target_include_directories(muster_unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(muster_unit_tests PRIVATE muster_objects Catch2::Catch2 rapidcheck
                                                $<$<VERSION_GREATER_EQUAL:${Catch2_VERSION},3>:Catch2::Catch2WithMain>)
target_compile_definitions(muster_unit_tests PRIVATE MUSTER_CATCH_VERSION=${Catch2_VERSION_MAJOR})
# Optimising the tests' own code takes far longer than it saves.
target_compile_options(muster_unit_tests PRIVATE -O0)
set_target_properties(muster_unit_tests PROPERTIES OUTPUT_NAME unit-tests
                                                   RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_test(NAME unit COMMAND muster_unit_tests)
set_tests_properties(unit PROPERTIES TIMEOUT 900)
