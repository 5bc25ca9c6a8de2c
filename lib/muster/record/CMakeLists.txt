muster_add_module(record)
muster_add_unit(muster_record . wrappers)
target_link_libraries(muster_record PRIVATE muster::mpi)
# The library is always preloaded, so its thread-local data can be reached without a call.
target_compile_options(muster_record PRIVATE -ftls-model=initial-exec)
