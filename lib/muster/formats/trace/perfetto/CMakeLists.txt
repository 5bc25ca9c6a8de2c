find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp)
if(NOT PROTOZERO_INCLUDE_DIR)
  muster_leave_out("protozero was not found: muster will not write Perfetto traces")
  return()
endif()

muster_add_module(perfetto)
muster_add_unit(muster_perfetto FASTEST module)
target_include_directories(muster_perfetto SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
