#include <muster/formats/trace/mpe/pairing_check.hpp>

namespace muster::formats::mpe {

void PairingCheck::add(const Occurrence& message, trace::CommunicatorId written_communicator, Omissions& omissions) {
    const trace::Detail& detail = message.detail;
    if (detail.peer == trace::unknown) {
        return;
    }
    trace::MessageKey channel = trace::MessageKey::of(message.location.rank, message.kind, detail).channel();
    channel.communicator = written_communicator;
    const auto queue = waiting_.try_emplace(channel, Queue{.kind = message.kind}).first;
    std::list<Stretch>& stretches = queue->second.stretches;
    if (queue->second.kind == message.kind) {
        if (stretches.empty() || stretches.back().communicator != detail.communicator ||
            stretches.back().end != detail.number) {
            stretches.push_back({detail.communicator, detail.number, detail.number});
        }
        ++stretches.back().end;
        return;
    }
    Stretch& oldest = stretches.front();
    if (oldest.communicator != detail.communicator || oldest.first != detail.number) {
        alter(omissions, {.what = "messages that do not pair first with first", .remedy = "paired that way"}, message);
    }
    if (++oldest.first == oldest.end) {
        stretches.pop_front();
    }
    if (stretches.empty()) {
        waiting_.erase(queue);
    }
}

}  // namespace muster::formats::mpe
