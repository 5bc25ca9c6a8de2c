#pragma once

#include <muster/base/memory/store.hpp>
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
        std::uint64_t event_bytes = 0;

        [[nodiscard]] std::uint64_t section_size() const { return 8 + 4 * lists.size() + event_bytes; }
    };

    std::uint8_t* extend(List& list, std::size_t size);
    void shelve(List& list);
    void write_numbers(std::initializer_list<std::int64_t> numbers);
    void write_list(const List& list);

    OutputFile* output_;
    Store store_;
    std::size_t most_waiting_;
    std::size_t waiting_ = 0;
    Bytes states_;
    List arrows_;
    std::unordered_map<trace::Rank, Levels> ranks_;
};

}  // namespace muster::formats::rlog
