# The page of a report becomes one string of the library.
file(READ report/report.css style)
file(READ report/report.js script)
file(READ report/report.html page)
string(CONFIGURE "${page}" page @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/report.css report/report.js report/report.html)
file(CONFIGURE OUTPUT report_page.cpp @ONLY CONTENT [[
#include <string_view>
namespace muster::plot {
extern const std::string_view report_page = R"page(@page@)page";
}
]])
target_sources(muster_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp)

pkg_check_modules(cairo IMPORTED_TARGET cairo)
if(NOT cairo_FOUND)
  muster_leave_out("Cairo was not found: muster will plot only as text")
  return()
endif()

muster_add_module(plot)
muster_add_unit(muster_plot QUICK module)
target_link_libraries(muster_plot PRIVATE PkgConfig::cairo)
