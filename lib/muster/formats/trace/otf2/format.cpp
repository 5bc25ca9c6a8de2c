#include <muster/formats/trace/otf2/format.hpp>

#include <muster/formats/trace/otf2/otf2.hpp>

#include <array>

namespace muster::formats::otf2 {

namespace {

constexpr std::array siblings{MultiFile::Sibling{.main = ".otf2", .part = ".def"},
                              MultiFile::Sibling{.main = ".otf2", .is_folder = true}};

// A killed job leaves the folder of an archive alone, which opening will then report.
std::string main_file_of(std::string_view path, bool is_folder) {
    return is_folder ? event_file_in(std::string(path)) : "";
}

// Such as 3.evt.
bool is_part_name(std::string_view name) {
    return (name.ends_with(".evt") || name.ends_with(".def") || name.ends_with(".snap")) && name.rfind('.') > 0 &&
           without_end_number(name.substr(0, name.rfind('.'))).empty();
}

}  // namespace

const TraceFormat format{
    {.name = "otf2",
     .title = "OTF2 archive",
     .extensions = ".otf2",
     .recognise = recognise,
     .module = &otf2_module,
     .multi_file = {.siblings = siblings, .main_file_of = main_file_of, .is_part_name = is_part_name},
     .is_own_folder = is_archive_folder},
    {.open = open, .create = create_sink, .capacity = {.parts = DefinitionParts::all()}}};

}  // namespace muster::formats::otf2
