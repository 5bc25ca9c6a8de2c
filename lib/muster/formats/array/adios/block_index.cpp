#include <muster/formats/array/adios/block_index.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/adios/index_items.hpp>

#include <optional>

namespace muster::formats::adios {
namespace {

std::size_t size_of_type(std::uint8_t code) { return number_type_of(code).size; }

void skip_order(ByteReader& reader) {
    if (const char is_fortran = reader.get<char>(); is_fortran != 'y' && is_fortran != 'n') {
        malformed("the order of axes is not stated");
    }
}

array::Coords get_shape(ByteReader& reader) {
    array::Coords shape(reader.get<std::uint8_t>());
    reader.bytes(2);
    for (std::int64_t& length : shape) {
        length = load<std::int64_t>(reader.bytes(24).data() + 8);  // Between the block's count and its start.
    }
    return shape;
}

void skip_ranges(ByteReader& reader, std::size_t element_size, std::size_t axes) {
    const std::size_t parts = reader.get<std::uint16_t>();
    reader.bytes(2 * element_size + (parts > 1 ? 9 + 2 * axes + 2 * parts * element_size : 0));
}

// The step, counted from 1, if a rank's output begins here.
std::optional<std::uint32_t> step_of_group(ByteView bytes) {
    try {
        ByteReader reader(bytes);
        const auto size = reader.get<std::uint64_t>();
        if (size >> 48U != 0) {
            return std::nullopt;  // Spares most raw data the cost of an exception.
        }
        skip_order(reader);
        const std::string_view name = get_name(reader);
        reader.bytes(4);
        get_name(reader);
        const auto step = reader.get<std::uint32_t>();
        const bool is_text = !name.empty() && std::ranges::none_of(as_bytes(name), [](auto c) { return c < ' '; });
        const bool fits = size >= bytes.size() - reader.remaining();
        return is_text && fits ? std::optional(step) : std::nullopt;
    } catch (const Malformed&) {
        return std::nullopt;
    }
}

struct GroupEntry {
    std::uint32_t rank;
    std::uint32_t step;
    std::uint64_t offset;
};

GroupEntry get_group_entry(ByteReader& table) {
    ByteReader reader(table.bytes(table.get<std::uint16_t>()));
    get_name(reader);
    skip_order(reader);
    const auto rank = reader.get<std::uint32_t>();
    get_name(reader);
    const GroupEntry entry{rank, reader.get<std::uint32_t>(), reader.get<std::uint64_t>()};
    reader.expect_end();
    return entry;
}

std::int64_t rank_of(const BlockIndex::Ranks& ranks, const BlockIndex::Place& place) {
    const auto after = ranks.upper_bound({place.file, place.offset});
    const bool is_known = after != ranks.begin() && std::prev(after)->first.first == place.file;
    return is_known ? std::prev(after)->second : array::no_rank;
}

bool holds_text(InputFile& file, std::uint64_t offset, ByteView text) {
    Bytes expected = array::bytes_of(static_cast<std::uint16_t>(text.size()));
    expected.append(text);
    Bytes found(expected.size());
    found.resize(file.read_some(offset, found));
    return found == expected;
}

}  // namespace

void BlockIndex::add_groups(ByteView table) {
    ByteReader reader(table);
    for (reader.bytes(16); !reader.at_end(); ++group_count_) {
        const GroupEntry entry = get_group_entry(reader);
        groups_[array::Step{entry.step} - 1].push_back({entry.rank, entry.offset});
    }
}

void BlockIndex::add_variables(ByteView table, Declarations& declarations) {
    ByteReader variables(table);
    for (variables.bytes(12); !variables.at_end();) {
        ByteReader reader(variables.bytes(variables.get<std::uint32_t>()));
        reader.bytes(4);
        get_name(reader);
        std::string name(get_name(reader));
        if (version_ == 4) {
            reader.bytes(2);
        } else if (const std::string_view path = get_name(reader); !path.empty()) {
            name = fmt::format("{}/{}", path, name);
        }
        const auto type = reader.get<std::uint8_t>();
        declare(declarations, name, std::to_string(type));
        for (reader.bytes(8); !reader.at_end();) {
            add_block(name, type, reader);
        }
    }
}

void BlockIndex::add_block(const std::string& variable, std::uint8_t type, ByteReader& reader) {
    int items_left = reader.get<std::uint8_t>();
    ByteReader items(reader.bytes(reader.get<std::uint32_t>()));
    const bool is_adios1 = ByteReader(items).get<std::uint8_t>() == header_offset;
    Place place;
    array::Coords shape;
    array::Step step = -1;
    while (!items.at_end()) {
        --items_left;
        switch (const auto tag = items.get<std::uint8_t>()) {
            case value:
            case least:
            case greatest:
                items.bytes(type == string_code ? items.get<std::uint16_t>() : size_of_type(type));
                break;
            case header_offset:
                items.bytes(8);
                break;
            case dimensions:
                shape = get_shape(items);
                break;
            case variable_id:
            case statistics_bitmap:
                items.bytes(4);
                break;
            case payload_offset:
                place.offset = items.get<std::uint64_t>();
                break;
            case file_number:
                place.file = items.get<std::uint32_t>();
                break;
            case step_number:
                step = array::Step{items.get<std::uint32_t>()} - 1;
                break;
            case ranges:
                skip_ranges(items, size_of_type(type), shape.size());
                break;
            default:
                // Only the description of a transform follows the statistics.
                place.is_compressed = tag != statistics || items_left > 0;
                items = {};
        }
    }
    if (step < 0) {
        malformed("a block of '{}' has no step", variable);
    }
    place.file = has_data_files_ ? place.file : 0;
    last_file_ = std::max(last_file_, place.file);
    Entry& entry = steps_[step][variable];
    if (entry.places.empty()) {
        entry.shape = std::move(shape);
    }
    entry.places.push_back(place);
    entry.has_relative_offsets = type == string_code && !is_adios1;
    entry.has_adios1_transform = entry.has_adios1_transform || (is_adios1 && place.is_compressed);
}

std::size_t BlockIndex::writers() const {
    std::size_t most = 0;
    for (const auto& [step, groups] : groups_) {
        most = std::max(most, groups.size());
    }
    return most;
}

const BlockIndex::Entry* BlockIndex::find(std::string_view variable, array::Step step) const {
    const auto entries = steps_.find(step);
    if (entries == steps_.end()) {
        return nullptr;
    }
    const auto found = entries->second.find(variable);
    return found == entries->second.end() ? nullptr : &found->second;
}

std::optional<std::uint64_t> BlockIndex::group_size(InputFile& file, std::uint64_t offset, array::Step step) const {
    constexpr std::string_view mark = "[PGI";
    Bytes bytes(512);
    bytes.resize(file.read_some(offset, bytes));
    const std::size_t skipped = version_ == 4 && as_text(bytes).starts_with(mark) ? mark.size() : 0;
    if (step_of_group(ByteView(bytes).subspan(skipped)) != step + 1) {
        return std::nullopt;
    }
    return load<std::uint64_t>(bytes.data() + skipped) + (version_ == 4 ? skipped : 8);
}

// Gives each rank the first file with unclaimed output at its offset. But after the first step, ADIOS2 records a true
// offset only for a file's first rank; so `in_runs` takes the ranks of a file to be consecutive, and follows their
// sizes.
BlockIndex::Ranks BlockIndex::search(array::Step step, std::uint32_t files, const OpenFile& open, bool in_runs) const {
    Ranks ranks;
    std::uint32_t file = 0;
    std::uint64_t end = 0;
    for (const Group& group : groups_.at(step)) {
        const auto claim = [&](std::uint64_t offset) {
            const InputPointer data = ranks.contains({file, offset}) ? nullptr : open(file);
            const std::optional<std::uint64_t> size = data ? group_size(*data, offset, step) : std::nullopt;
            if (size) {
                ranks[{file, offset}] = group.rank;
                end = offset + *size;
            }
            return size.has_value();
        };
        if (in_runs && !ranks.empty() && claim(end)) {
            continue;
        }
        for (file = in_runs ? file : 0; !claim(group.offset);) {
            if (++file >= files) {
                return {};
            }
        }
    }
    return ranks;
}

// The index lists a variable's blocks in the order of their ranks.
bool BlockIndex::explains(const Ranks& ranks, array::Step step) const {
    return std::ranges::all_of(steps_.at(step), [&](const auto& variable) {
        const auto rank = [&](const Place& place) { return rank_of(ranks, place); };
        const std::vector<Place>& places = variable.second.places;
        return variable.second.has_relative_offsets || last_file_ == 0 || std::ranges::is_sorted(places, {}, rank);
    });
}

BlockIndex::Ranks BlockIndex::ranks_at(array::Step step, const OpenFile& open) const {
    if (!groups_.contains(step) || !steps_.contains(step)) {
        return {};
    }
    // The last files may hold only ranks that wrote no block.
    std::uint32_t files = 0;
    while (files < groups_.at(step).size() && (files <= last_file_ || open(files))) {
        ++files;
    }
    for (const bool in_runs : {true, false}) {
        if (Ranks ranks = search(step, files, open, in_runs); !ranks.empty() && explains(ranks, step)) {
            return ranks;
        }
    }
    return {};
}

std::vector<std::int64_t> BlockIndex::writers_of(const Entry& entry, const Ranks& ranks, const OpenFile& open,
                                                 const std::function<ByteView(std::size_t)>& value) {
    std::vector<std::int64_t> writers;
    auto next = ranks.begin();
    for (const Place& place : entry.places) {
        std::int64_t rank = rank_of(ranks, place);
        if (entry.has_relative_offsets) {
            const auto first = ranks.lower_bound({place.file, 0});
            const auto end = ranks.upper_bound({place.file, UINT64_MAX});
            next = writers.empty() || entry.places[writers.size() - 1].file != place.file ? first : next;
            next = std::find_if(next, end, [&](const auto& group) {
                const std::uint64_t base = group.first == first->first ? 0 : group.first.second;
                return holds_text(*open(place.file), base + place.offset, value(writers.size()));
            });
            rank = next == end ? array::no_rank : (next++)->second;
        }
        if (rank == array::no_rank || rank > array::max_rank) {
            return {};
        }
        writers.push_back(rank);
    }
    return writers;
}

bool looks_like_bp3(ByteView head) {
    constexpr std::uint32_t plausible = 1U << 24U;
    if (const std::optional<std::uint32_t> step = step_of_group(head); step && *step > 0 && *step < plausible) {
        return true;
    }
    try {
        ByteReader reader(head);
        const auto count = reader.get<std::uint64_t>();
        const auto size = reader.get<std::uint64_t>();
        return count > 0 && count < size && size >> 48U == 0 && get_group_entry(reader).step < plausible;
    } catch (const Malformed&) {
        return false;
    }
}

}  // namespace muster::formats::adios
