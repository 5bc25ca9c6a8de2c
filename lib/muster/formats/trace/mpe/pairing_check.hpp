#pragma once

#include <muster/formats/trace/occurrence.hpp>
#include <muster/trace/matching/message_key_hash.hpp>

#include <list>
#include <unordered_map>

namespace muster::formats::mpe {

/// For formats that pair the first send of a channel with its first receive. In a trace that was cut out of a longer
/// one, or whose communicators the format lacks, that can join halves of different messages.
class PairingCheck {
public:
    /// `written_communicator` is the one that `message` has in the file. A wrong partner is a loss.
    void add(const Occurrence& message, trace::CommunicatorId written_communicator, Omissions& omissions);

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

    std::unordered_map<trace::MessageKey, Queue, trace::MessageKeyHash> waiting_;
};

}  // namespace muster::formats::mpe
