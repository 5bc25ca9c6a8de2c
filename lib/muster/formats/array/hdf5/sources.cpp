#include <muster/formats/array/hdf5/sources.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/memory/ledger.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/formats/array/gridded/marks.hpp>
#include <muster/formats/array/gridded/paths.hpp>
#include <muster/formats/array/hdf5/dataset_pieces.hpp>
#include <muster/formats/array/hdf5/survey.hpp>
#include <muster/formats/array/hdf5/viewer_forms.hpp>
#include <muster/formats/array/hdf5/views.hpp>
#include <muster/formats/array/netcdf/classic.hpp>
#include <muster/formats/array/netcdf/dimensions.hpp>
#include <muster/formats/array/netcdf/forms.hpp>
#include <muster/formats/array/netcdf/lists.hpp>
#include <muster/formats/array/netcdf/ranges.hpp>

namespace muster::formats::hdf5 {
namespace {

struct Surveyed {
    /// Nothing if the file was salvaged around.
    std::optional<FileParts> file;
    std::optional<netcdf::Tile> tile;
    std::vector<std::string> omissions;
    /// As `netcdf::stated_set_size` gives it.
    std::int64_t set_size = 0;
};

Surveyed survey_file(Inventory inventory, PartMaker& maker, bool is_alone, bool wants_steps, bool concat) {
    Surveyed surveyed;
    std::string records;
    undo_viewer_forms(inventory);
    if (inventory.is_netcdf) {
        if (wants_steps) {
            netcdf::unlimit_times(inventory);
        }
        records = !concat && netcdf::lists_icebergs(inventory) ? "" : netcdf::record_axis(inventory, is_alone);
        netcdf::mark_dimensions(inventory, records);
        netcdf::restore_forms(inventory);
        surveyed.set_size = netcdf::stated_set_size(inventory);
        surveyed.tile = netcdf::take_tile(inventory, records, is_alone);
    }
    if (surveyed.tile) {
        netcdf::widen_unused_dimensions(inventory, *surveyed.tile);
    }
    surveyed.file = maker.take_parts(inventory, records);
    surveyed.omissions = std::move(inventory.omissions);
    return surveyed;
}

// The output keeps such a link, but it would lead nowhere once the inputs are deleted.
void check_external_links(const Context& context, std::vector<Surveyed>& surveyed,
                          std::span<const InputPointer> files) {
    std::set<std::string> names;
    std::ranges::transform(files, std::inserter(names, names.end()),
                           [](const InputPointer& file) { return gridded::leaf_of(file->name()); });
    bool is_noted = false;
    for (Surveyed& one : surveyed) {
        if (!one.file) {
            continue;
        }
        for (const array::Attribute& attribute : *one.file->attributes) {
            const std::optional<std::string> path = marks::subject_of(marks::link, attribute.name);
            const std::vector<std::string_view> lines = split(path ? array::text_of(attribute.elements) : "", "\n");
            if (!path || lines.size() != 3) {
                continue;
            }
            one.file->lacks_arrays = true;
            if (!std::exchange(is_noted, true)) {
                context.note(
                    fmt::format("{}: links to other files, such as '{}', are not followed", one.file->name(), *path));
            }
            if (names.contains(gridded::leaf_of(lines[1]))) {
                one.file->account.doubt(fmt::format("the link '{}' leads to one of the inputs", *path));
            }
        }
    }
}

// Their descriptions cannot be spilled. They need no second copy, and other claims make do with what they leave.
void check_part_count(const Context& context, const std::string& file, std::uint64_t parts) {
    if (const std::uint64_t most = largest_whole(context) / 2 * 3 / memory_of_a_part; parts > most) {
        throw Error(Fault::limit,
                    fmt::format("{}: with it the inputs' variables, counted in each file, are past the limit of {} for "
                                "this --memory",
                                file, most),
                    "raise --memory");
    }
}

std::vector<Surveyed> survey_files(const Context& context, std::span<const InputPointer> files,
                                   const ArrayInputOptions& options) {
    const protocol::SurveyOptions survey{.as_hdf5 = lower_case(options.from) == "hdf5", .is_lazy = options.is_lazy};
    std::vector<Surveyed> surveyed(files.size());
    PartMaker maker;
    ElementsMaker elements(context, options.is_lazy);
    std::atomic<std::uint64_t> parts = 0;
    parallel_for(context, files.size(), [&](std::size_t i) {
        try {
            surveyed[i] = survey_file(read_inventory(context, files[i], survey, files.size(), elements), maker,
                                      files.size() == 1, options.wants_steps, options.join.concat);
        } catch (const Error& error) {
            context.salvage_or_throw(error, "left out");
        }
        check_part_count(context, files[i]->name(), parts += surveyed[i].file ? surveyed[i].file->parts.size() : 0);
    });
    std::vector<const FileParts*> found;
    std::ranges::transform(surveyed, std::back_inserter(found),
                           [](const Surveyed& one) { return one.file ? &*one.file : nullptr; });
    for (const std::size_t position : find_viewed_files(context, found, options)) {
        surveyed[position] = {};
    }
    std::set<std::string_view> reported;
    for (const Surveyed& one : surveyed) {
        if (one.file && (one.tile || std::ranges::any_of(one.file->parts, &Part::is_placed)) &&
            (places_pieces(options.placing) || !options.placing.ghost.empty())) {
            throw Error(Fault::usage, one.file->name() + ": says itself where it belongs",
                        "it needs no --offset-attr, --grid, --manifest or --ghost");
        }
        for (const std::string& omission : one.omissions) {
            if (reported.insert(omission).second) {
                context.omit(fmt::format("{}: {}", one.file->name(), omission));
            }
        }
    }
    check_external_links(context, surveyed, files);
    std::vector<netcdf::CountedFile> counted;
    std::vector<netcdf::RangedFile> ranged;
    for (Surveyed& one : surveyed) {
        if (one.file && !one.tile && one.set_size > 0) {
            counted.push_back({&*one.file, one.set_size});
        }
        if (one.file) {
            ranged.push_back({&*one.file, one.tile || one.file->identity.writers > 0});
        }
    }
    netcdf::widen_ranges(ranged, options.join.unpack);
    netcdf::check_lists(context, counted, options);
    return surveyed;
}

}  // namespace

bool recognise_netcdf(ByteView head) { return netcdf::is_classic(head); }

constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";

bool recognise(ByteView head) {
    // A user block may come first.
    for (std::size_t at = 0; at < head.size(); at = std::max<std::size_t>(2 * at, 512)) {
        if (as_text(head.subspan(at)).starts_with(signature)) {
            return true;
        }
    }
    return false;
}

bool recognise_past_head(InputFile& file) {
    const auto held = file.hold();
    Bytes found(signature.size());
    for (std::uint64_t at = Format::head_size; at + signature.size() <= file.size(); at *= 2) {
        if (file.read_some(at, found) == found.size() && as_text(found) == signature) {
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
    place_datasets(context, others, options);

    // A set stands where its first tile does.
    std::multimap<std::size_t, FileParts> in_order;
    for (std::size_t i = 0; i < others.size(); ++i) {
        if (options.join.concat && !tiles.empty() && others[i].identity.rank == array::no_rank) {
            others[i].identity.rank = 0;
        }
        in_order.emplace(positions[i], std::move(others[i]));
    }
    std::vector<netcdf::TileSet> sets = netcdf::sort_into_sets(std::move(tiles));
    if (!sets.empty()) {
        netcdf::restore_stamps(sets);
    }
    for (netcdf::TileSet& set : sets) {
        netcdf::place_tiles(context, set, options);
        for (netcdf::TileFile& member : set) {
            in_order.emplace(set.front().position, std::move(member.file));
        }
    }
    std::vector<FileParts> all;
    for (auto& [position, file] : in_order) {
        all.push_back(std::move(file));
    }
    return open_parts(context, std::move(all));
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
    return open_parts(context, std::move(copies));
}

}  // namespace muster::formats::hdf5
