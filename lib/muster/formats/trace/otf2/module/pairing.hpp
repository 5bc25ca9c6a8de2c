#pragma once

#include <muster/formats/trace/otf2/module/conventions.hpp>
#include <muster/formats/trace/otf2/module/record.hpp>
#include <muster/formats/trace/otf2/module/requests.hpp>

#include <set>

namespace muster::formats::otf2 {

/// Readers of OTF2 pair the k-th send of a channel with the k-th receive that was posted, and match collectives by
/// their count. This finds out how to write events that have numbers so that counting pairs the same ones.
class Pairing {
public:
    /// Numbers that mostly follow one another.
    class Numbers {
    public:
        /// False if it was there.
        bool insert(std::uint64_t number);
        [[nodiscard]] bool contains(std::uint64_t number) const;
        /// One more than the highest.
        [[nodiscard]] std::uint64_t reached() const { return ranges_.empty() ? 0 : ranges_.back().second; }

    private:
        /// Ascending, apart, and without their ends.
        std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges_;
    };

    struct Channel {
        Numbers sent;
        Numbers received;
        /// Sent out of order, or used twice: no order of records can say that.
        std::set<std::uint64_t> spoilt;
        /// Received after a higher number; with an id for a request that can be posted in time.
        std::map<std::uint64_t, std::uint64_t> overtaken;
        std::uint64_t latest_posting = 0;
        bool postings_disagree = false;
        bool lacks_postings = false;

        /// Whether that end can be a message record: it has its partner, or comes after all that could take it for one.
        [[nodiscard]] bool can_count(trace::Kind kind, std::uint64_t number) const {
            const Numbers& other = kind == trace::Kind::send ? received : sent;
            return !spoilt.contains(number) && (number >= other.reached() || other.contains(number));
        }
        /// Whether the trace's own requests do not give the order, so that others have to be added.
        [[nodiscard]] bool needs_requests() const {
            return postings_disagree || (lacks_postings && !overtaken.empty());
        }
    };

    /// Each rank's events must come in their order. `request` is the event's attribute.
    void note_posting(trace::Location location, trace::Kind kind, std::uint64_t request);
    /// For a message or a collective. Sets `reached` and `was_posted`.
    void note(trace::Location location, Record& record, std::optional<std::uint64_t> request);
    /// After the last `note`, and before any question.
    void conclude();

    [[nodiscard]] const Channel& channel_of(trace::Rank rank, const Record& message) const {
        return channels_.at(key_of(rank, message));
    }
    /// Whether every rank's part of the trace starts early enough to have this collective.
    [[nodiscard]] bool can_count(const trace::Detail& collective) const {
        return collective.number >= first_common_.at(collective.communicator);
    }

private:
    static trace::MessageKey key_of(trace::Rank rank, const Record& message);
    void note_receive(Channel& channel, Record& record, std::uint64_t place);

    std::unordered_map<trace::MessageKey, Channel, trace::MessageKeyHash> channels_;
    std::unordered_map<trace::Rank, Requests> requests_;
    std::uint64_t places_ = 0;
    /// Far from the counters and addresses that recorders use.
    std::uint64_t next_request_ = std::uint64_t{0xFFFE} << 48U;
    /// For each communicator and rank, the lowest number.
    std::unordered_map<std::uint64_t, std::uint64_t> first_collectives_;
    std::unordered_map<trace::CommunicatorId, std::uint64_t> first_common_;
};

}  // namespace muster::formats::otf2
