#pragma once

#include <muster/base/bytes.hpp>
#include <muster/trace/clocks/shift.hpp>
#include <muster/trace/journal/amendments.hpp>

#include <deque>

namespace muster::trace::journal {

/// The entries of `ring` from `tail` up to `head`, in one piece. If they pass its end, that is `joined`.
[[nodiscard]] MUSTER_INTERNAL ByteView entries_between(ByteView ring, Position tail, Position head, Bytes& joined);

/// Makes events and definitions of a journal's entries.
class MUSTER_INTERNAL Decoder {
public:
    /// `definitions` are those of the log so far, whose locations are the rank's threads in their order, and `summary`
    /// is of its events. `known_sites` has the attributes of each site.
    Decoder(Definitions& definitions, const Summary& summary, std::vector<Bytes> known_sites);

    /// `entries` start at `position` of a ring of this capacity. Throws `Malformed`, and keeps what came before.
    void decode(ByteView entries, Position position, std::uint64_t capacity);
    /// Adds the instant that says until when the rank lived, and ends the runs of polls that it had given up.
    void add_end(const Header& header, bool is_running);
    /// The events since the last call. Each block is of one thread, and lasts until more is decoded.
    void take_blocks(const std::function<void(const Slice&)>& take);

    std::vector<Bytes> sites;
    std::vector<ClockPoint> clocks;
    /// For events that had been taken when the news came.
    Amendments overdue;

private:
    struct Thread {
        Time last = earliest_time;
        Slice* block = nullptr;
    };
    /// Most calls are like the one before at their site.
    struct LatestCall {
        Bytes body;
        Bytes attributes;
    };

    void decode_entry(const Head& head, ByteReader& body);
    void define_communicator(ByteReader& body);
    void describe(const Asked& asked, ByteReader& ids);
    void describe(const Outcome& outcome, ByteReader& ids);
    void add_asked(const Head& head, Kind kind, ByteView body);
    void add_counter(const Head& head, std::uint64_t bits);
    Detail& add_message(const Head& head, Kind kind, const Message& message);
    void add_collective(const Head& head, const Collective& collective);
    void add_ids(std::string_view key, ByteReader& body);
    [[nodiscard]] CommunicatorId checked(CommunicatorId id) const;
    void begin_block(std::uint32_t number);
    /// Returns its detail, if it has one.
    Detail* add(const Head& head, Kind kind, ByteView attributes);
    NameId add_name(std::string_view text, Category category);

    Definitions* definitions_;
    Rank rank_;
    std::vector<Thread> threads_;
    /// They keep their memory.
    std::deque<Slice> blocks_;
    std::size_t used_blocks_ = 0;
    Amendments amendments_;
    Time last_send_ = earliest_time;
    Time last_taken_send_ = earliest_time;
    /// By site, from 0 for none.
    std::vector<LatestCall> latest_calls_;
    /// Of the event in the making.
    Attributes attributes_;
    Attributes ids_;
};

}  // namespace muster::trace::journal
