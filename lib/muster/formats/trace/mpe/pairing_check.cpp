#include <muster/formats/trace/mpe/pairing_check.hpp>

namespace muster::formats::mpe {

namespace {

constexpr Omissions::Misfit wrong_partners{.what = "messages that do not pair first with first",
                                           .remedy = "paired that way"};

// If it has a channel to itself.
constexpr std::uint64_t stretch_bytes = 144;

}  // namespace

void PairingCheck::add(const Occurrence& message, trace::CommunicatorId written_communicator) {
    const trace::Detail& detail = message.detail;
    if (detail.peer == trace::unknown) {
        return;
    }
    trace::MessageKey channel = trace::MessageKey::of(message.location.rank, message.kind, detail).channel();
    channel.communicator = written_communicator;
    if (put_aside_ > 0) {
        put_aside(message.kind, {channel, detail.number, message.time, detail.communicator});
        return;
    }
    const auto queue = waiting_.try_emplace(channel, Queue{.kind = message.kind}).first;
    std::list<Stretch>& stretches = queue->second.stretches;
    if (queue->second.kind == message.kind) {
        if (stretches.empty() || stretches.back().communicator != detail.communicator ||
            stretches.back().end != detail.number) {
            stretches.push_back({detail.communicator, detail.number, detail.number});
            ++stretches_;
        }
        ++stretches.back().end;
        if (!claim_.keeps(stretches_ * stretch_bytes)) {
            put_all_aside();
        }
        return;
    }
    Stretch& oldest = stretches.front();
    if (oldest.communicator != detail.communicator || oldest.first != detail.number) {
        alter(*omissions_, wrong_partners, message);
    }
    if (++oldest.first == oldest.end) {
        stretches.pop_front();
        --stretches_;
    }
    if (stretches.empty()) {
        waiting_.erase(queue);
    }
}

void PairingCheck::put_aside(trace::Kind kind, Half half) {
    half.turn.sequence = put_aside_++;
    (kind == trace::Kind::send ? sends_ : receives_).add(half);
}

// A loss is told of at the later half, so these need no time.
void PairingCheck::put_all_aside() {
    for (const auto& [channel, queue] : std::exchange(waiting_, {})) {
        for (const Stretch& stretch : queue.stretches) {
            for (std::uint64_t number = stretch.first; number != stretch.end; ++number) {
                put_aside(queue.kind, {.turn = channel, .number = number, .communicator = stretch.communicator});
            }
        }
    }
    claim_.hold(0);
}

void PairingCheck::finish() {
    if (sends_.size() == 0 || receives_.size() == 0) {
        return;
    }
    std::uint64_t wrong = 0;
    std::tuple<std::uint64_t, trace::Rank, trace::Time> first_wrong{UINT64_MAX, 0, 0};
    const Half* send = sends_.next();
    const Half* receive = receives_.next();
    while (send != nullptr && receive != nullptr) {
        if (send->turn.channel() != receive->turn.channel()) {
            *send < *receive ? send = sends_.next() : receive = receives_.next();
            continue;
        }
        if (send->communicator != receive->communicator || send->number != receive->number) {
            ++wrong;
            first_wrong = std::min(first_wrong,
                                   std::max(std::tuple(send->turn.sequence, send->turn.sender, send->time),
                                            std::tuple(receive->turn.sequence, receive->turn.receiver, receive->time)));
        }
        send = sends_.next();
        receive = receives_.next();
    }
    // Only the first one's place is ever told.
    for (const auto [turn, rank, time] = first_wrong; wrong > 0; --wrong) {
        alter(*omissions_, wrong_partners, {.rank = rank}, time);
    }
}

}  // namespace muster::formats::mpe
