#pragma once

#include <muster/formats/trace/otf2/module/conventions.hpp>
#include <muster/formats/trace/otf2/module/record.hpp>
#include <muster/formats/trace/otf2/module/requests.hpp>
#include <muster/trace/matching/message_key_hash.hpp>

#include <unordered_map>

namespace muster::formats::otf2 {

/// Readers of OTF2 pair the k-th send of a channel with the k-th receive that was posted, and match collectives by
/// their count. This finds out which events can be written as they come, so that counting pairs the same ones as their
/// numbers do. The ends on all other channels are left to `judge_other_channels`.
class Pairing {
public:
    /// A channel whose sends, and whose receives, have numbers that follow one another and are posted in that order.
    struct PlainChannel {
        struct Numbers {
            std::uint64_t first = 0;
            std::uint64_t count = 0;
        };

        Numbers sent;
        Numbers received;
        std::uint64_t latest_posting = 0;
        bool is_plain = true;

        /// Whether that end can be a message record: it has its partner, or comes after all that could take it for one.
        [[nodiscard]] bool can_count(trace::Kind kind, std::uint64_t number) const {
            return number >= (kind == trace::Kind::send ? received : sent).first;
        }
    };

    explicit Pairing(const Context& context) : claim_(context), requests_(context), first_collectives_(context) {}

    /// Each rank's events must come in their order. `request` is the event's attribute.
    void note_posting(trace::Location location, trace::Kind kind, std::uint64_t request);
    /// For a message or a collective. Sets the record's places, and what it says of its request.
    void note(trace::Location location, Record& record, std::optional<std::uint64_t> request);
    /// After the last `note`, and before any question.
    void conclude();

    /// Null if it is not plain, or if the budget had no room to find out.
    [[nodiscard]] const PlainChannel* channel_of(trace::Rank rank, const Record& message) const;
    /// Whether the budget had no room for the channels, so that none is known to be plain.
    [[nodiscard]] bool is_full() const { return is_full_; }
    [[nodiscard]] bool has_other_channels() const { return has_other_channels_; }
    /// Whether every rank's part of the trace starts early enough to have this collective.
    [[nodiscard]] bool can_count(const trace::Detail& collective) const {
        return collective.number >= first_common_.at(collective.communicator);
    }

private:
    PlainChannel* open(const trace::MessageKey& key);

    /// Of the channels.
    Claim claim_;
    std::unordered_map<trace::MessageKey, PlainChannel, trace::MessageKeyHash> channels_;
    bool is_full_ = false;
    bool has_other_channels_ = false;
    Requests requests_;
    std::uint64_t places_ = 0;
    /// For each communicator and rank, the lowest number.
    PagedMap<std::uint64_t, std::uint64_t> first_collectives_;
    /// By communicator.
    std::vector<std::uint64_t> first_common_;
};

}  // namespace muster::formats::otf2
