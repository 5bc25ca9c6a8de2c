#include <muster/record/message_order.hpp>

#include <algorithm>
#include <utility>

namespace muster::record {

MessageOrder::Channel& MessageOrder::find_channel(int source, int tag) {
    last_ = &channels_[static_cast<std::uint64_t>(source) << 32U | static_cast<std::uint32_t>(tag)];
    last_->source = source;
    last_->tag = tag;
    return *last_;
}

std::optional<std::uint64_t> MessageOrder::next_receive(int source, int tag) {
    Channel& own = channel(source, tag);
    return wildcards_.empty() && own.waiting.empty() ? std::optional(own.received++) : std::nullopt;
}

ReceivePointer MessageOrder::post(int source, int tag) {
    auto receive = std::make_shared<Receive>();
    receive->source = source;
    receive->tag = tag;
    receive->place = ++places_;
    if (source == MPI_ANY_SOURCE || tag == MPI_ANY_TAG) {
        wildcards_.emplace(receive->place, receive);
    } else {
        channel(source, tag).waiting.push_back(receive);
    }
    return receive;
}

void MessageOrder::matched(const ReceivePointer& receive, int source, int tag) {
    if (std::exchange(receive->is_settled, true)) {
        return;
    }
    receive->source = source;
    receive->tag = tag;
    receive->is_cancelling = false;
    Channel& own = channel(source, tag);
    if (wildcards_.erase(receive->place) != 0) {
        const auto earlier = std::find_if(own.waiting.rbegin(), own.waiting.rend(),
                                          [&](const ReceivePointer& other) { return other->place < receive->place; });
        own.waiting.insert(earlier.base(), receive);
    }
    own.proven = std::max(own.proven, receive->place);
    retry_blocked();
    if (!give_numbers(own)) {
        blocked_.insert(&own);
    }
}

void MessageOrder::withdraw(const ReceivePointer& receive) {
    if (std::exchange(receive->is_settled, true)) {
        return;
    }
    if (wildcards_.erase(receive->place) == 0) {
        channel(receive->source, receive->tag).waiting.remove(receive);
    }
    retry_blocked();
}

bool MessageOrder::is_in_doubt(const Receive& receive) const {
    return receive.is_cancelling ||
           std::any_of(wildcards_.begin(), wildcards_.lower_bound(receive.place), [&](const auto& entry) {
               const Receive& wildcard = *entry.second;
               return (wildcard.source == MPI_ANY_SOURCE || wildcard.source == receive.source) &&
                      (wildcard.tag == MPI_ANY_TAG || wildcard.tag == receive.tag);
           });
}

// False if a receive that has matched is left without a number.
bool MessageOrder::give_numbers(Channel& channel) {
    for (; !channel.waiting.empty() && channel.waiting.front()->place <= channel.proven; channel.waiting.pop_front()) {
        if (is_in_doubt(*channel.waiting.front())) {
            return false;
        }
        channel.waiting.front()->number.store(channel.received++, std::memory_order_relaxed);
    }
    return true;
}

void MessageOrder::retry_blocked() {
    std::erase_if(blocked_, [this](Channel* channel) { return give_numbers(*channel); });
}

}  // namespace muster::record
