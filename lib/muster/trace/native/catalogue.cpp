#include <muster/trace/native/catalogue.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/attributes.hpp>

namespace muster::trace::native {
namespace {

enum class Record : std::uint8_t { name = 1, communicator, location, correction, job_size, attributes };

Rank get_rank(ByteReader& reader) { return static_cast<Rank>(reader.varint_up_to(max_rank, "a rank")); }

void put_location(Bytes& out, Location location) {
    put_varint(out, static_cast<std::uint64_t>(location.rank));
    put_varint(out, location.thread);
}

Location get_location(ByteReader& reader) {
    return {.rank = get_rank(reader),
            .thread = static_cast<std::uint32_t>(reader.varint_up_to(UINT32_MAX, "a thread's number"))};
}

void put_ranks(Bytes& out, const RankList& ranks) {
    put_varint(out, ranks.ranges().size());
    for (const RankList::Range& range : ranks.ranges()) {
        put_varint(out, static_cast<std::uint64_t>(range.first));
        put_signed(out, range.stride);
        put_varint(out, static_cast<std::uint64_t>(range.count));
    }
}

RankList get_ranks(ByteReader& reader) {
    RankList ranks;
    for (std::size_t left = reader.count(); left > 0; --left) {
        ranks.append({.first = get_rank(reader),
                      .stride = static_cast<std::int32_t>(unzigzag(reader.varint_up_to(UINT32_MAX, "a stride"))),
                      .count = static_cast<std::int32_t>(reader.varint_up_to(INT32_MAX, "a range's length"))});
    }
    return ranks;
}

std::string get_string(ByteReader& reader) { return std::string(reader.string()); }

Correction get_correction(ByteReader& reader) {
    return {.method = static_cast<Correction::Method>(
                reader.varint_up_to(Correction::method_names.size() - 1, "a correction's method")),
            .rank = static_cast<Rank>(reader.varint_up_to(INT32_MAX, "a rank")) - 1,
            .least = reader.signed_varint(),
            .most = reader.signed_varint(),
            .count = reader.varint()};
}

// The items past `written`, which moves to the end.
template <class Items>
auto unwritten(const Items& items, std::size_t& written) {
    return std::span(items).subspan(std::exchange(written, items.size()));
}

void put_summary(Bytes& out, const Summary& summary) {
    for (const std::uint64_t count : summary.kinds) {
        put_varint(out, count);
    }
    put_varint(out, summary.locations.size());
    Time previous = 0;
    for (const auto& [location, extent] : summary.locations) {
        put_location(out, location);
        put_varint(out, extent.events);
        put_signed(out, wrapping_subtract(extent.first, std::exchange(previous, extent.first)));
        put_varint(out, distance(extent.first, extent.last));
    }
}

Summary get_summary(ByteReader& reader) {
    Summary summary;
    for (std::uint64_t& count : summary.kinds) {
        count = reader.varint();
    }
    Time first = 0;
    for (std::size_t left = reader.count(); left > 0; --left) {
        const Location location = get_location(reader);
        const std::uint64_t events = reader.varint();
        first = wrapping_add(first, reader.signed_varint());
        const auto span =
            static_cast<Time>(reader.varint_up_to(distance(first, latest_time), "a location's time span"));
        if (events == 0 || (!summary.locations.empty() && location <= summary.locations.back().location)) {
            malformed("the catalogue's locations are empty or out of order");
        }
        summary.locations.push_back(
            {.location = location, .extent = {.events = events, .first = first, .last = wrapping_add(first, span)}});
    }
    return summary;
}

}  // namespace

Bytes encode_definitions(const Definitions& definitions, DefinitionsMark& mark) {
    Bytes out;
    if (std::exchange(mark.job_size, definitions.job_size) != definitions.job_size) {
        put(out, Record::job_size);
        put_varint(out, static_cast<std::uint64_t>(definitions.job_size));
    }
    for (const Name& name : unwritten(definitions.names, mark.names)) {
        put(out, Record::name);
        put_string(out, name.text);
        put_string(out, name.colour);
        put_string(out, name.category);
        put_string(out, name.layout);
    }
    for (const Communicator& communicator : unwritten(definitions.communicators, mark.communicators)) {
        put(out, Record::communicator);
        put_string(out, communicator.key);
        put_string(out, communicator.name);
        put_ranks(out, communicator.members);
        put_ranks(out, communicator.remote);
    }
    for (const LocationInfo& info : unwritten(definitions.locations, mark.locations)) {
        put(out, Record::location);
        put_location(out, info.location);
        put_string(out, info.name);
        put_string(out, info.host);
    }
    for (const Correction& correction : unwritten(definitions.corrections, mark.corrections)) {
        put(out, Record::correction);
        put(out, correction.method);
        put_varint(out, static_cast<std::uint64_t>(correction.rank) + 1);
        put_signed(out, correction.least);
        put_signed(out, correction.most);
        put_varint(out, correction.count);
    }
    if (const ByteView attributes = unwritten(definitions.attributes, mark.attribute_bytes); !attributes.empty()) {
        put(out, Record::attributes);
        put_blob(out, attributes);
    }
    return out;
}

void decode_definitions(ByteView records, Definitions& definitions, NameQuota* quota) {
    const auto count = [quota](const auto& definition) {
        if (quota != nullptr) {
            quota->add(definition);
        }
    };
    for (ByteReader reader(records); !reader.at_end();) {
        switch (const auto record = reader.get<Record>()) {
            case Record::name:
                definitions.names.push_back({.text = get_string(reader),
                                             .colour = get_string(reader),
                                             .category = get_string(reader),
                                             .layout = get_string(reader)});
                count(definitions.names.back());
                break;
            case Record::communicator:
                definitions.communicators.push_back({.key = get_string(reader),
                                                     .name = get_string(reader),
                                                     .members = get_ranks(reader),
                                                     .remote = get_ranks(reader)});
                count(definitions.communicators.back());
                break;
            case Record::location:
                definitions.locations.push_back(
                    {.location = get_location(reader), .name = get_string(reader), .host = get_string(reader)});
                break;
            case Record::correction:
                definitions.corrections.push_back(get_correction(reader));
                break;
            case Record::job_size:
                definitions.job_size = static_cast<Rank>(reader.varint_up_to(INT32_MAX, "the number of ranks"));
                break;
            case Record::attributes: {
                const ByteView attributes = reader.blob();
                check_attributes(attributes);
                definitions.attributes.append(attributes);
                break;
            }
            default:
                malformed("a definition has the unknown type {}", static_cast<int>(record));
        }
    }
}

Bytes encode_clock(Rank rank, Time offset) {
    Bytes out;
    put_varint(out, static_cast<std::uint64_t>(rank));
    put_signed(out, offset);
    return out;
}

void decode_clock(ByteView payload, Time base, Catalogue& catalogue) {
    ByteReader reader(payload);
    const Rank rank = get_rank(reader);
    const Time offset = reader.signed_varint();
    reader.expect_end();
    catalogue.clocks[rank].push_back({.at = base, .offset = offset});
}

Bytes encode_catalogue(const Catalogue& catalogue, Bytes earlier) {
    Bytes out;
    DefinitionsMark nothing;
    earlier.append(encode_definitions(catalogue.definitions, nothing));
    put_blob(out, earlier);
    put_summary(out, catalogue.summary);
    put_varint(out, catalogue.largest_block);
    for (const auto& [rank, points] : catalogue.clocks) {
        for (const ClockPoint& point : points) {
            put_signed(out, point.at);
            put_blob(out, encode_clock(rank, point.offset));
        }
    }
    return out;
}

Catalogue decode_catalogue(ByteView bytes, NameQuota* quota) {
    Catalogue catalogue;
    ByteReader reader(bytes);
    decode_definitions(reader.blob(), catalogue.definitions, quota);
    catalogue.summary = get_summary(reader);
    catalogue.largest_block = reader.varint_up_to(UINT32_MAX, "the largest block's size");
    while (!reader.at_end()) {
        const Time at = reader.signed_varint();
        decode_clock(reader.blob(), at, catalogue);
    }
    return catalogue;
}

}  // namespace muster::trace::native
