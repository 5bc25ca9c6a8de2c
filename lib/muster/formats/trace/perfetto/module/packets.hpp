#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/formats/trace/viewer/turns.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/slice.hpp>

#include <protozero/pbf_writer.hpp>

#include <unordered_map>
#include <variant>

namespace muster::formats::perfetto {

/// A track's uuid.
using Track = std::uint64_t;

/// The numbers are those of TrackEvent.Type.
enum class EventType : std::uint8_t { begin = 1, end = 2, instant = 3, counter = 4 };

struct TrackEvent {
    EventType type;
    Track track;
    trace::Time time;
    /// As a `Cue` has it.
    std::uint64_t turn = 0;
    /// Of a begin or an instant. One without a name is called `fallback`.
    trace::NameId name = 0;
    std::string_view fallback;
    /// It is called `fallback` in any case.
    bool is_renamed = false;
    ByteView attributes;
    std::span<const std::uint64_t> flows;
    std::span<const std::uint64_t> ending_flows;
    std::variant<std::monostate, std::int64_t, double> value;
};

/// Writes one sequence of TracePackets, and interns its names.
class Packets {
public:
    Packets(const Context& context, const trace::Definitions& definitions, OutputFile& output);

    [[nodiscard]] Track add_process(std::int32_t pid, std::string_view name);
    [[nodiscard]] Track add_thread(std::int32_t pid, std::int32_t tid, std::string_view name);
    [[nodiscard]] Track add_track(Track parent, std::string_view name, bool is_counter);
    void add(const TrackEvent& event);
    /// Writes the events that have a turn. No more of those may follow.
    void write_deferred();

    /// Perfetto has no times before 0. Call it before the first event.
    void count_from(trace::Time origin) { origin_ = origin; }

private:
    struct TextHash : std::hash<std::string_view> {
        using is_transparent = void;
    };
    struct Interned {
        protozero::pbf_tag_type field;
        std::unordered_map<std::string, std::uint64_t, TextHash, std::equal_to<>> ids;
        std::uint64_t count = 0;
    };
    struct NameIds {
        std::uint64_t text = 0;
        std::uint64_t category = 0;
    };

    template <class Describe>
    Track describe_track(const Describe& describe);
    /// Gives `text` a new id, and does not remember it.
    std::uint64_t define(Interned& table, std::string_view text);
    std::uint64_t intern(Interned& table, std::string_view text);
    void add_name(protozero::pbf_writer& body, const TrackEvent& event);
    void add_annotations(protozero::pbf_writer& parent, protozero::pbf_tag_type field, ByteView attributes,
                         bool has_keys);
    void write_packet(std::uint64_t turn = 0);

    const trace::Definitions* definitions_;
    OutputFile* output_;
    viewer::Deferred deferred_;
    trace::Time origin_ = 0;
    Track last_track_ = 0;
    Interned categories_{.field = 1};
    Interned names_{.field = 2};
    Interned keys_{.field = 3};
    std::vector<NameIds> ids_of_names_;
    std::string packet_;
    std::string framed_;
    std::string body_;
    std::string new_texts_;
};

}  // namespace muster::formats::perfetto
