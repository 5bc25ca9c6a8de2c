#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/formats/trace/mpe/writing.hpp>
#include <muster/trace/matching/message_key_hash.hpp>

#include <list>
#include <unordered_map>

namespace muster::formats::mpe {

/// For formats that pair the first send of a channel with its first receive. In a trace that was cut out of a longer
/// one, or whose communicators the format lacks, that can join halves of different messages.
class PairingCheck {
public:
    PairingCheck(const Context& context, Omissions& omissions)
        : omissions_(&omissions), claim_(context), sends_(context), receives_(context) {}

    /// `written_communicator` is the one that `message` has in the file. A wrong partner is a loss.
    void add(const Occurrence& message, trace::CommunicatorId written_communicator);
    /// Checks the halves for which there was no room.
    void finish();

private:
    /// Halves with consecutive numbers.
    struct Stretch {
        trace::CommunicatorId communicator;
        std::uint64_t first;
        std::uint64_t end;
    };
    struct Queue {
        trace::Kind kind;
        std::list<Stretch> stretches;
    };

    struct Half {
        /// The channel in the file; and for the sequence, its place among all halves.
        trace::MessageKey turn;
        std::uint64_t number;
        trace::Time time;
        trace::CommunicatorId communicator;

        bool operator<(const Half& other) const { return sorts_before(turn, other.turn); }
    };

    void put_aside(trace::Kind kind, Half half);
    void put_all_aside();

    Omissions* omissions_;
    /// Of those that wait.
    Claim claim_;
    std::unordered_map<trace::MessageKey, Queue, trace::MessageKeyHash> waiting_;
    std::uint64_t stretches_ = 0;
    /// Once too many wait, these get them and all later ones.
    RecordSorter<Half> sends_;
    RecordSorter<Half> receives_;
    std::uint64_t put_aside_ = 0;
};

}  // namespace muster::formats::mpe
