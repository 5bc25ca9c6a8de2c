pkg_check_modules(cairo IMPORTED_TARGET cairo)
if(NOT cairo_FOUND)
  message(STATUS "Cairo was not found: muster will plot only as text")
  return()
endif()

muster_add_module(plot)
muster_add_unit(muster_plot QUICK module)
target_link_libraries(muster_plot PRIVATE PkgConfig::cairo)
