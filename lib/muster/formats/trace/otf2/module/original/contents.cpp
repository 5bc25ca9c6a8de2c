#include <muster/formats/trace/otf2/module/original/contents.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/container/checksum.hpp>
#include <muster/container/section.hpp>
#include <muster/formats/trace/otf2/module/hex.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/merge/assigned_rank.hpp>

namespace muster::formats::otf2 {
namespace {

// A release that stores them in another way takes another prefix. A checksum follows, which tells archives apart.
constexpr std::string_view key_prefix = "otf2:";
// This leaves room for the trace's other attributes.
constexpr std::size_t longest_hex = trace::max_attributes_size / 4 * 3;
// Up to this place, a value is stored as a step from the same one of the last definition of its kind; and from there
// on, as a step from the value before. Most are then the same few numbers.
constexpr std::size_t steady_values = 10;

Bytes encode(const Contents& contents) {
    const auto& [anchor, clock, strings, definitions, seats, world, extent] = contents;
    Bytes out;
    for (const std::string& text : {anchor.creator, anchor.machine, anchor.description}) {
        put_string(out, text);
    }
    put_varint(out, anchor.properties.size());
    for (const auto& [name, value] : anchor.properties) {
        put_string(out, name);
        put_string(out, value);
    }
    for (const std::uint64_t number : {clock.ticks_per_second, clock.global_offset, clock.length, clock.date, world,
                                       extent.events, zigzag(extent.first), zigzag(extent.last), strings.size()}) {
        put_varint(out, number);
    }
    for (const std::string& text : strings) {
        put_string(out, text);
    }
    put_varint(out, definitions.size());
    std::array<std::array<std::uint64_t, steady_values>, defined_kinds> last{};
    for (std::size_t place = 0; const Definition& definition : definitions) {
        put(out, definition.kind);
        put_varint(out, definition.values.size());
        auto& before = last.at(static_cast<std::size_t>(definition.kind));
        for (std::size_t at = 0; const std::uint64_t value : definition.values) {
            put_signed(out, static_cast<std::int64_t>(value -
                                                      std::exchange(before[std::min(at++, steady_values - 1)], value)));
        }
        if (const auto seat = seats.find(place++); seat != seats.end()) {
            put_varint(out, static_cast<std::uint64_t>(seat->second.location.rank));
            put_varint(out, seat->second.location.thread);
            put_string(out, seat->second.host);
        }
    }
    return out;
}

void check_references(const Contents& contents, const Definition& definition) {
    if (!definition.is_whole()) {
        malformed("a definition has the wrong number of fields");
    }
    for (std::size_t at = 0; at < definition.values.size(); ++at) {
        const Space space = definition.space_of(at);
        const std::uint64_t place = definition.values[at];
        const bool is_there = space == Space::string ? place < contents.strings.size()
                                                     : place < contents.definitions.size() &&
                                                           contents.definitions[place].own_space() == space;
        if (space != Space::plain && place != undefined && !is_there) {
            malformed("a definition refers to one that is missing");
        }
    }
}

void decode_definitions(ByteReader& in, Contents& contents, DefinitionShare& share) {
    std::array<std::array<std::uint64_t, steady_values>, defined_kinds> last{};
    for (std::size_t left = in.count(); left > 0; --left) {
        const std::uint64_t kind = in.varint_up_to(defined_kinds - 1, "a kind of definition");
        const std::size_t size = in.count();
        share.add(Contents::bytes_of(size));
        Definition definition{static_cast<Defined>(kind), std::vector<std::uint64_t>(size)};
        for (std::size_t at = 0; std::uint64_t& value : definition.values) {
            value = last[kind][std::min(at++, steady_values - 1)] += static_cast<std::uint64_t>(in.signed_varint());
        }
        check_references(contents, definition);
        if (definition.kind == Defined::location) {
            contents.seats[contents.definitions.size()] = {
                .location = {.rank = static_cast<trace::Rank>(in.varint_up_to(trace::max_rank, "a rank")),
                             .thread = static_cast<std::uint32_t>(in.varint_up_to(UINT32_MAX, "a thread's number"))},
                .host = std::string(in.string())};
        }
        contents.definitions.push_back(std::move(definition));
    }
}

Contents decode(ByteView bytes, DefinitionShare& share) {
    ByteReader in(bytes);
    const auto text = [&] {
        const std::string_view next = in.string();
        share.add(Contents::bytes_of(next));
        return std::string(next);
    };
    Contents contents{.anchor = {.creator = text(), .machine = text(), .description = text()}};
    for (std::size_t left = in.count(); left > 0; --left) {
        std::string& value = contents.anchor.properties[text()];
        value = text();
    }
    contents.clock = {in.varint(), in.varint(), in.varint(), in.varint()};
    if (contents.clock.ticks_per_second == 0) {
        malformed("a clock does not tick");
    }
    contents.world = in.varint();
    contents.extent = {.events = in.varint(), .first = in.signed_varint(), .last = in.signed_varint()};
    for (std::size_t left = in.count(); left > 0; --left) {
        contents.strings.push_back(text());
    }
    decode_definitions(in, contents, share);
    in.expect_end();
    return contents;
}

std::string key_for(ByteView encoded) {
    return fmt::format("{}{:016x}{}", key_prefix, container::checksum(encoded), trace::by_rank_tag);
}

std::vector<Move> moves_in(std::string_view text) {
    std::vector<Move> moves;
    for (const std::string_view move : split(text, ",")) {
        if (const std::vector<std::string_view> ranks = split(move, "="); ranks.size() == 2) {
            const auto rank = [](std::string_view digits) {
                const std::int64_t number = to_integer(digits).value_or(-1);
                if (number < 0 || number > trace::max_rank) {
                    malformed("'{}' is no rank", digits);
                }
                return static_cast<trace::Rank>(number);
            };
            moves.push_back({.from = rank(ranks[0]), .to = rank(ranks[1])});
        }
    }
    return moves;
}

}  // namespace

Bytes attribute_for(const Contents& contents) {
    constexpr int level = 3;
    const Bytes encoded = encode(contents);
    const Bytes packed = container::pack(encoded, level);
    return 2 * packed.size() > longest_hex ? Bytes()
                                           : Bytes(trace::Attributes().add(key_for(encoded), hex_of(packed)).bytes());
}

std::optional<Carried> carried_by(std::string_view key, const trace::AttributeValue& value, DefinitionShare& share) {
    const auto* hex = std::get_if<std::string_view>(&value);
    if (hex == nullptr || !key.starts_with(key_prefix) || key.find(trace::by_rank_tag) == std::string_view::npos) {
        return std::nullopt;
    }
    Bytes packed;
    append_from_hex(packed, *hex);
    // A section starts with its size.
    share.add(ByteReader(packed).varint_up_to(UINT32_MAX, "a size"));
    const Bytes encoded = container::unpack(packed);
    const std::string own_key = key_for(encoded);
    if (!key.starts_with(own_key)) {
        malformed("its checksum is wrong");
    }
    return Carried{decode(encoded, share), moves_in(key.substr(own_key.size()))};
}

}  // namespace muster::formats::otf2
