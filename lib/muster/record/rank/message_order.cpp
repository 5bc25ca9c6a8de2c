#include <muster/record/rank/message_order.hpp>

namespace muster::record {

const ReceivePointer* MessageOrder::first_of(const Queues& queues, Envelope envelope) {
    const auto first = queues.lower_bound({envelope.key(), 0});
    return first != queues.end() && first->first.first == envelope.key() ? &first->second : nullptr;
}

const ReceivePointer* MessageOrder::wildcard_before(Envelope envelope, std::uint64_t place) const {
    for (const Envelope fitting : {Envelope{.tag = envelope.tag}, Envelope{.source = envelope.source}, Envelope{}}) {
        if (const ReceivePointer* const first = first_of(wildcards_, fitting);
            first != nullptr && (*first)->place < place) {
            return first;
        }
    }
    return nullptr;
}

std::uint64_t MessageOrder::next_receive(Envelope envelope) {
    if ((!waiting_.empty() && first_of(waiting_, envelope) != nullptr) ||
        (!wildcards_.empty() && wildcard_before(envelope, places_ + 1) != nullptr)) {
        return trace::unnumbered;
    }
    return channel(envelope).received++;
}

ReceivePointer MessageOrder::post(Envelope envelope) {
    auto receive = std::make_shared<Receive>(Receive{.envelope = envelope, .place = ++places_});
    (envelope.is_wildcard() ? wildcards_ : waiting_).try_emplace({envelope.key(), receive->place}, receive);
    return receive;
}

void MessageOrder::matched(const ReceivePointer& receive, Envelope envelope) {
    if (std::exchange(receive->is_settled, true)) {
        return;
    }
    receive->is_cancelling = false;
    Channel& own = channel(envelope);
    own.proven = std::max(own.proven, receive->place);
    if (const Envelope posted = std::exchange(receive->envelope, envelope); posted.is_wildcard()) {
        waiting_.try_emplace({envelope.key(), receive->place}, receive);
        remove_wildcard(posted, receive->place);
    }
    give_numbers(envelope);
}

void MessageOrder::withdraw(const ReceivePointer& receive) {
    if (std::exchange(receive->is_settled, true)) {
        return;
    }
    if (receive->envelope.is_wildcard()) {
        remove_wildcard(receive->envelope, receive->place);
    } else {
        waiting_.erase({receive->envelope.key(), receive->place});
        give_numbers(receive->envelope);
    }
}

ReceivePointer MessageOrder::obstacle_of(const Receive& receive) {
    ReceivePointer obstacle = receive.number == trace::unnumbered ? give_numbers(receive.envelope) : nullptr;
    return receive.number == trace::unnumbered ? obstacle : nullptr;
}

// Returns what holds up the rest, if anything does.
ReceivePointer MessageOrder::give_numbers(Envelope envelope) {
    Channel& own = channel(envelope);
    for (auto at = waiting_.lower_bound({envelope.key(), 0});
         at != waiting_.end() && at->first <= std::pair(envelope.key(), own.proven); at = waiting_.erase(at)) {
        Receive& receive = *at->second;
        if (receive.is_cancelling) {
            return at->second;
        }
        if (const ReceivePointer* const wildcard = wildcard_before(envelope, receive.place)) {
            blocked_.try_emplace({(*wildcard)->envelope.key(), receive.place}, envelope);
            return *wildcard;
        }
        receive.number = own.received++;
        if (receive.logged_at != trace::journal::nowhere) {
            numbered_late.push_back(at->second);
        }
    }
    return nullptr;
}

// Only the channels that are past all such wildcards are tried again, so each receive is tried a few times at most.
void MessageOrder::remove_wildcard(Envelope wildcard, std::uint64_t place) {
    wildcards_.erase({wildcard.key(), place});
    const ReceivePointer* const next = first_of(wildcards_, wildcard);
    const std::pair end(wildcard.key(), next != nullptr ? (*next)->place : places_ + 1);
    for (auto at = blocked_.lower_bound({wildcard.key(), 0}); at != blocked_.end() && at->first < end;
         at = blocked_.lower_bound({wildcard.key(), 0})) {
        give_numbers(blocked_.extract(at).mapped());
    }
}

}  // namespace muster::record
