#include <muster/trace/journal/amendments.hpp>

#include <algorithm>

namespace muster::trace::journal {

void Amendments::withdraw(const Withdrawal& send, Time until, NameId name) {
    withdrawn_.insert({send.sent, {.send = send, .until = until, .name = name}});
    stretches_.clear();
}

void Amendments::apply(Slice& slice) {
    if (empty()) {
        return;
    }
    if (stretches_.empty()) {
        for (const auto& [sent, one] : withdrawn_) {
            Stretches& own = stretches_[{one.send.communicator, one.send.peer, one.send.tag}];
            own.starts.push_back(sent);
            own.ends.push_back(one.until);
        }
        for (auto& [channel, own] : stretches_) {
            std::ranges::sort(own.ends);
        }
    }
    for (Event& event : slice.events) {
        if (!is_message(event.kind())) {
            continue;
        }
        Detail& detail = slice.details[event.detail_number() - 1];
        if (event.kind() == Kind::send) {
            amend_send(event, detail);
        } else if (const auto late = numbers_.extract(detail.number)) {
            detail.number = late.mapped();
        }
    }
}

void Amendments::amend_send(Event& event, Detail& detail) {
    if (const auto own = withdrawn_.find(event.time); own != withdrawn_.end()) {
        event = {.time = event.time, .name = own->second.name, .packed = Event::pack(Kind::instant)};
    } else if (const auto found = stretches_.find({detail.communicator, detail.peer, detail.tag});
               found != stretches_.end()) {
        const auto& [starts, ends] = found->second;
        detail.number -= (std::ranges::upper_bound(starts, event.time) - starts.begin()) -
                         (std::ranges::upper_bound(ends, event.time) - ends.begin());
    }
}

void Amendments::leave_to(Amendments& later, Time time) {
    for (const auto& [sent, one] : withdrawn_) {
        if (sent <= time) {
            later.withdraw(one.send, time + 1, one.name);
        }
    }
    later.numbers_.merge(numbers_);
    *this = {};
}

}  // namespace muster::trace::journal
