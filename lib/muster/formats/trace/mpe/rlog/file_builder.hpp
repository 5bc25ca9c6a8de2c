#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/formats/trace/mpe/rlog/records.hpp>

#include <unordered_map>

namespace muster::formats::rlog {

struct Arrow {
    trace::Rank sender;
    trace::Rank receiver;
    std::int32_t tag;
    std::int32_t length;
    double sent;
    double received;
};

/// Takes an RLOG's records as they happen, and lays them out by section and level at the end.
class FileBuilder {
public:
    FileBuilder(const Context& context, OutputFile& output);

    /// The texts fit their fields.
    void add_state(std::int32_t id, std::string_view colour, std::string_view name);
    /// Gives it a section, even if it gets no events.
    void add_rank(trace::Rank rank) { ranks_[rank]; }
    /// These two throw if the section would outgrow its 32-bit length.
    void add_event(trace::Rank rank, std::int32_t id, std::int32_t level, double start, double end);
    void add_arrow(const Arrow& arrow);

    void write();

private:
    struct List {
        /// Offsets and sizes in the store.
        std::vector<std::pair<std::uint64_t, std::uint64_t>> stored_lists;
        Bytes waiting;
        std::uint64_t size = 0;
    };
    struct Levels {
        /// Level 0 is there even if it is empty.
        std::vector<List> lists{1};
        /// How many events each of the levels after those has.
        std::vector<std::uint32_t> deep_counts;
        std::uint64_t event_bytes = 0;

        [[nodiscard]] std::size_t count() const { return lists.size() + deep_counts.size(); }
        [[nodiscard]] std::uint64_t section_size() const { return 8 + 4 * count() + event_bytes; }
    };

    /// States that are never closed take a level each, and a list for each would cost more than its events.
    struct DeepEvent {
        trace::Rank rank;
        std::int32_t level;
        std::uint64_t turn;
        std::array<std::uint8_t, event_size> record;

        bool operator<(const DeepEvent& other) const {
            return std::tie(rank, level, turn) < std::tie(other.rank, other.level, other.turn);
        }
    };

    std::uint8_t* extend(List& list, std::size_t size);
    void shelve(List& list);
    void write_numbers(std::initializer_list<std::int64_t> numbers);
    void write_list(const List& list);

    OutputFile* output_;
    Store store_;
    /// Of what waits in the lists.
    Claim claim_;
    std::size_t waiting_ = 0;
    Bytes states_;
    List arrows_;
    RecordSorter<DeepEvent> deep_events_;
    std::unordered_map<trace::Rank, Levels> ranks_;
};

}  // namespace muster::formats::rlog
