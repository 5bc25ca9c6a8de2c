#include <muster/trace/journal/site_attributes.hpp>

#include <muster/base/io/descriptor.hpp>
#include <muster/base/io/module.hpp>
#include <muster/trace/journal/source_line.hpp>
#include <muster/trace/recorded.hpp>

#include <fmt/core.h>

namespace muster::trace::journal {
namespace {

constexpr Module lines{.file = "lines.so", .package = "libdw-dev"};

std::string_view without_folders(std::string_view path) { return path.substr(path.rfind('/') + 1); }

SourceLine source_line_of(const Site& site, const std::string& path) {
    SourceLine found;
    try {
        const FileStatus file = status_of(path);
        if (file.type == FileStatus::Type::regular && file.size == site.file_size && file.modified == site.modified) {
            static FindLine* const find_line = lines.find<FindLine>("muster_find_line");
            find_line(path, site.offset, found);
        }
    } catch (const Error&) {
        return {};  // The module and the offset still tell the place.
    }
    return found;
}

}  // namespace

Bytes attributes_of_site(const Site& site, const std::string& path) {
    const SourceLine found = source_line_of(site, path);
    const std::string place = found.line > 0     ? fmt::format("{}:{}", without_folders(found.file), found.line)
                              : found.offset > 0 ? fmt::format("{}+{:#x}", found.function, found.offset)
                                                 : fmt::format("{}+{:#x}", without_folders(path), site.offset);
    Attributes attributes;
    attributes.add(recorded::site_key, std::string_view(place));
    if (!found.function.empty()) {
        attributes.add(recorded::function_key, std::string_view(found.function));
    }
    return Bytes(attributes.bytes());
}

}  // namespace muster::trace::journal
