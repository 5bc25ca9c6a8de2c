#include <muster/formats/hdf5/sources.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/parallel.hpp>
#include <muster/base/parse.hpp>
#include <muster/formats/hdf5/placement.hpp>
#include <muster/formats/hdf5/survey.hpp>
#include <muster/formats/marks.hpp>
#include <muster/formats/netcdf/classic.hpp>
#include <muster/formats/netcdf/tile_set.hpp>

namespace muster::formats::hdf5 {
namespace {

struct Surveyed {
    /// Nothing if the file was salvaged around.
    std::optional<FileParts> file;
    std::optional<netcdf::Tile> tile;
    std::vector<std::string> omissions;
};

std::set<std::string> unused_dimensions(const Inventory& inventory) {
    std::set<std::string> unused;
    std::ranges::transform(inventory.dimensions, std::inserter(unused, unused.end()), &Dimension::name);
    for (auto stored = inventory.arrays.begin(); !unused.empty() && stored != inventory.arrays.end(); ++stored) {
        for (const std::string& axis : stored->variable.axis_names) {
            unused.erase(axis);
        }
    }
    return unused;
}

// A model may look one up in a restart file. Not every tile knows how long a divided one is.
void mark_dimensions(const std::set<std::string>& unused, const std::optional<netcdf::Tile>& tile,
                     Inventory& inventory) {
    for (const Dimension& dimension : inventory.dimensions) {
        const netcdf::Span* span = tile ? tile->span_of(dimension.name) : nullptr;
        const std::int64_t length = span != nullptr ? span->length : dimension.length;
        if (!unused.contains(dimension.name) || length < (span != nullptr ? 1 : 0)) {
            continue;
        }
        const std::string name = std::string(marks::dimension) + dimension.name;
        if (find_attribute(inventory.attributes, name) == nullptr) {
            inventory.attributes.push_back(
                {.name = name, .type = array::type_of<std::int64_t>(), .elements = array::bytes_of(length)});
        } else if (integer_attribute(inventory.attributes, name) != length) {
            inventory.omissions.push_back(fmt::format("a second unused dimension '{}' is left out", dimension.name));
        }
    }
}

std::vector<Surveyed> survey_files(const Context& context, std::span<const InputPointer> files,
                                   const ArrayInputOptions& options) {
    const bool as_hdf5 = lower_case(options.from) == "hdf5";
    std::vector<Surveyed> surveyed(files.size());
    PartMaker maker;
    parallel_for(context, files.size(), [&](std::size_t i) {
        try {
            Inventory inventory = read_inventory(context, files[i], as_hdf5, files.size());
            const std::set<std::string> unused = unused_dimensions(inventory);
            std::optional<netcdf::Tile> tile = inventory.is_netcdf ? netcdf::take_tile(inventory) : std::nullopt;
            mark_dimensions(unused, tile, inventory);
            FileParts file = maker.take_parts(inventory);
            surveyed[i] = {std::move(file), std::move(tile), std::move(inventory.omissions)};
        } catch (const Error& error) {
            context.salvage_or_throw(error, "left out");
        }
    });
    std::set<std::string_view> reported;
    for (const Surveyed& one : surveyed) {
        if (one.file && (one.tile || std::ranges::any_of(one.file->parts, &Part::is_placed)) &&
            places_pieces(options.placing)) {
            throw Error(Fault::usage, one.file->name() + ": says itself where it belongs",
                        "it needs no --offset-attr, --grid or --manifest");
        }
        for (const std::string& omission : one.omissions) {
            if (reported.insert(omission).second) {
                context.omit(fmt::format("{}: {}", one.file->name(), omission));
            }
        }
    }
    return surveyed;
}

// The first tile's stand for those of all.
void restore_stamps(netcdf::TileFile& first) {
    std::vector<array::Attribute> attributes = *first.file.attributes;
    std::ranges::move(first.tile.stamps, std::back_inserter(attributes));
    first.file.attributes = std::make_shared<const std::vector<array::Attribute>>(std::move(attributes));
}

}  // namespace

bool recognise_netcdf(ByteView head) { return netcdf::is_classic(head); }

bool recognise(ByteView head) {
    // A user block may come first.
    for (std::size_t at = 0; at < head.size(); at = std::max<std::size_t>(2 * at, 512)) {
        if (as_text(head.subspan(at)).starts_with("\x89HDF\r\n\x1a\n")) {
            return true;
        }
    }
    return false;
}

array::Sources open(const Context& context, std::span<const InputPointer> files, const ArrayInputOptions& options) {
    std::vector<netcdf::TileFile> tiles;
    std::vector<FileParts> others;
    std::vector<std::size_t> positions;
    for (std::size_t position = 0; Surveyed & one : survey_files(context, files, options)) {
        if (one.tile) {
            tiles.push_back({std::move(*one.file), std::move(*one.tile), position});
        } else if (one.file) {
            others.push_back(std::move(*one.file));
            positions.push_back(position);
        }
        ++position;
    }
    place_files(context, others, options);

    // A set stands where its first tile does.
    std::multimap<std::size_t, FileParts> in_order;
    for (std::size_t i = 0; i < others.size(); ++i) {
        if (options.join.concat && !tiles.empty() && others[i].identity.rank == array::no_rank) {
            others[i].identity.rank = 0;
        }
        in_order.emplace(positions[i], std::move(others[i]));
    }
    for (bool is_first = true; netcdf::TileSet & set : netcdf::sort_into_sets(std::move(tiles))) {
        netcdf::place_tiles(context, set, options);
        if (std::exchange(is_first, false)) {
            restore_stamps(set.front());
        }
        for (netcdf::TileFile& member : set) {
            in_order.emplace(set.front().position, std::move(member.file));
        }
    }
    std::vector<FileParts> all;
    for (auto& [position, file] : in_order) {
        all.push_back(std::move(file));
    }
    return open_parts(std::move(all));
}

array::Sources open_rows(const Context& context, std::span<const Piece> rows, const ArrayInputOptions& options) {
    std::map<const InputFile*, std::size_t> numbers;
    std::vector<InputPointer> files;
    for (const Piece& row : rows) {
        if (numbers.try_emplace(row.file.get(), files.size()).second) {
            files.push_back(row.file);
        }
    }
    const std::vector<Surveyed> surveyed = survey_files(context, files, options);
    std::vector<FileParts> copies;
    std::vector<Piece> kept;
    for (const Piece& row : rows) {
        if (const std::optional<FileParts>& file = surveyed[numbers[row.file.get()]].file) {
            copies.push_back(*file);
            kept.push_back(row);
        }
    }
    place_rows(context, copies, kept, options);
    std::map<const InputFile*, std::set<std::string_view>> used;
    for (const FileParts& copy : copies) {
        for (const Part& part : copy.parts) {
            used[copy.file.get()].insert(part.name());
        }
    }
    for (const Surveyed& one : surveyed) {
        if (one.file && used[one.file->file.get()].size() < one.file->parts.size()) {
            context.omit(fmt::format("{}: the datasets that {} does not name are left out", one.file->name(),
                                     options.placing.manifest));
            break;
        }
    }
    return open_parts(std::move(copies));
}

}  // namespace muster::formats::hdf5
