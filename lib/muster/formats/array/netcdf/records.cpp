#include <muster/formats/array/netcdf/tile_set.hpp>

#include <muster/array/element_text.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/threads/parallel.hpp>

namespace muster::formats::netcdf {
namespace {

constexpr const char* other_runs = "the tiles may be of different runs or times";

std::int64_t records_of(const Part& part) { return part.steps ? std::ssize(*part.steps) : 1; }

void check_counts(const Context& context, TileSet& set, const ArrayInputOptions& options) {
    struct Count {
        std::int64_t records;
        const TileFile* tile;
    };
    std::map<std::string_view, Count> first_counts;
    std::optional<std::int64_t> common;
    std::string message;
    for (const TileFile& member : set) {
        for (const Part& part : member.file.parts) {
            if (!part.steps) {
                continue;
            }
            const Count own{records_of(part) - part.unwritten, &member};
            const Count& first = first_counts.try_emplace(part.name(), own).first->second;
            const auto [fewer, more] =
                std::minmax(own, first, [](const Count& a, const Count& b) { return a.records < b.records; });
            if (fewer.records < more.records && (!common || fewer.records < *common)) {
                common = fewer.records;
                message = fmt::format("{}: has {} records of '{}', and {} has {}", fewer.tile->file.name(),
                                      fewer.records, part.name(), more.tile->file.name(), more.records);
            }
        }
    }
    if (!common) {
        return;
    }
    if (options.join.accepts_missing() || options.only_lists) {
        context.omit(message);
        return;
    }
    context.salvage_or_throw(Error(*common > 0 ? Fault::truncated : Fault::conflict, message,
                                   "its writer may have been killed; --salvage keeps the records that all tiles have"),
                             fmt::format("kept the first {} of each tile", *common));
    for (TileFile& member : set) {
        for (Part& part : member.file.parts) {
            if (part.steps && records_of(part) > *common) {
                part.steps = std::make_shared<const std::vector<array::Step>>(part.steps->begin(),
                                                                              part.steps->begin() + *common);
                part.unwritten = 0;
            }
        }
    }
}

// `kt` is the step counter of a NEMO restart.
bool tells_the_time(const FileParts& file, const Part& part) {
    constexpr std::int64_t most_cells = 256;
    return !part.is_placed && !part.box.empty() && array::volume(part.shape) <= most_cells &&
           (lower_case(part.name()).find("time") != std::string::npos || part.name() == "kt" ||
            part.name() == text_attribute(*file.attributes, array::step_axis_attribute));
}

Bytes values_of(const Part& part, std::int64_t records, std::size_t element_size) {
    array::Box box = part.box;
    if (part.steps) {
        box.origin.insert(box.origin.begin(), 0);
        box.shape.insert(box.shape.begin(), records);
    }
    Bytes values;
    if (!box.empty()) {
        part.elements->read(array::View::in(values, element_size, box), {.wanted = &box});
    }
    return values;
}

// In words; empty if they agree. Copies that are not alike in type or shape are the dataset's to refuse.
std::string difference(const Part& own, const Part& first, const Bytes& first_values) {
    const array::ElementType& type = first.variable->type;
    if (own.variable->type != type || own.shape != first.shape || !own.steps != !first.steps) {
        return {};
    }
    const std::string_view units = text_attribute(own.variable->attributes, "units");
    if (const std::string_view expected = text_attribute(first.variable->attributes, "units"); units != expected) {
        return fmt::format("one counts '{}' and the other '{}'", expected, units);
    }
    const std::int64_t records = std::min(records_of(own) - own.unwritten, records_of(first) - first.unwritten);
    const Bytes values = values_of(own, records, type.size);
    const std::size_t at = std::ranges::mismatch(values, first_values).in1 - values.begin();
    if (at == values.size()) {
        return {};
    }
    const std::size_t record_size = values.size() / records;
    const std::size_t size = type.kind == array::Kind::characters ? record_size : type.size;
    const auto text = [&](const Bytes& from) {
        return array::to_text({.kind = type.kind, .size = size}, ByteView(from).subspan(at / size * size, size));
    };
    return fmt::format("{}one has {} and the other {}",
                       own.steps ? fmt::format("in record {}, ", at / record_size) : "", text(first_values),
                       text(values));
}

// The dataset compares only the copies of what is selected, and a selection need not have the time.
void check_times(const Context& context, const TileSet& set) {
    const FileParts& first = set.front().file;
    std::map<std::string_view, std::pair<const Part*, Bytes>> times;
    for (const Part& part : first.parts) {
        if (tells_the_time(first, part)) {
            times[part.name()] = {&part, values_of(part, records_of(part), part.variable->type.size)};
        }
    }
    parallel_for(context, times.empty() ? 0 : set.size() - 1, [&](std::size_t i) {
        const FileParts& file = set[i + 1].file;
        for (const Part& part : file.parts) {
            const auto time = times.find(part.name());
            const std::string how =
                time == times.end() ? "" : difference(part, *time->second.first, time->second.second);
            if (!how.empty()) {
                throw Error(Fault::conflict,
                            fmt::format("{} and {} disagree on '{}': {}", first.name(), file.name(), part.name(), how),
                            other_runs);
            }
        }
    });
}

}  // namespace

void check_records(const Context& context, TileSet& set, const ArrayInputOptions& options) {
    check_counts(context, set, options);
    try {
        check_times(context, set);
    } catch (const Error& error) {
        if (error.fault() != Fault::conflict || options.join.overlap == array::Overlap::refuse) {
            throw;
        }
        context.note(error.what());
    }
}

}  // namespace muster::formats::netcdf
