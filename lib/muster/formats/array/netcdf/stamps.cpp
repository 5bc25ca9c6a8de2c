#include <muster/formats/array/netcdf/tile_set.hpp>

#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/paths.hpp>

#include <set>

namespace muster::formats::netcdf {
namespace {

// A tool that is run on each tile names that tile in its history.
std::string without_own_name(std::string_view history, const FileParts& file) {
    const std::string name = gridded::leaf_of(file.name());
    std::string rest;
    for (std::size_t at = history.find(name); !name.empty() && at != std::string_view::npos; at = history.find(name)) {
        rest += history.substr(0, at);
        history.remove_prefix(at + name.size());
    }
    return rest.append(history);
}

}  // namespace

void restore_stamps(std::vector<TileSet>& sets) {
    constexpr std::size_t longest = std::size_t{1} << 20U;
    TileFile& first = sets.front().front();
    std::vector<array::Attribute> attributes = *first.file.attributes;
    std::string others(text_attribute(attributes, marks::other_histories));
    std::set<std::string> seen;
    for (TileSet& set : sets) {
        for (TileFile& member : set) {
            const std::string_view history = text_attribute(member.tile.stamps, "history");
            if (!seen.insert(without_own_name(history, member.file)).second || &member == &first || history.empty()) {
                continue;
            }
            if (others.size() + history.size() > longest) {
                member.file.account.omit("its history is left out: those of the other tiles already fill 1 MiB");
            } else {
                others.append(others.empty() ? "" : "\n").append(history);
            }
        }
    }
    std::ranges::move(first.tile.stamps, std::back_inserter(attributes));
    if (!others.empty()) {
        drop_attribute(attributes, marks::other_histories);
        attributes.push_back(array::Attribute::text(std::string(marks::other_histories), others));
    }
    first.file.attributes = std::make_shared<const std::vector<array::Attribute>>(std::move(attributes));
}

}  // namespace muster::formats::netcdf
