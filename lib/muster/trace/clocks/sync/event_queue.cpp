#include <muster/trace/clocks/sync/event_queue.hpp>

#include <muster/trace/codec/block_decoder.hpp>
#include <muster/trace/codec/block_encoder.hpp>

namespace muster::trace::sync {
namespace {

// Batches grow to about this size, so that each is worth a read and is soon worked off.
constexpr std::size_t full_batch_bytes = std::size_t{1} << 18U;

std::size_t bytes_of(const EventQueue::Batch& batch) {
    return 2 * (batch.slice->size_in_bytes() + batch.messages.size() * sizeof(MatchedMessage));
}

}  // namespace

EventQueue::Batch EventQueue::batch_of(SlicePointer slice, std::vector<MatchedMessage> messages) {
    const std::span<Event> events(slice->events);
    return {.slice = std::move(slice), .events = events, .messages = std::move(messages)};
}

void EventQueue::push(const SlicePointer& slice, const Run& run, std::span<const MatchedMessage> messages) {
    for (std::span<Event> rest = std::span(slice->events).subspan(run.begin, run.end - run.begin); !rest.empty();) {
        const std::size_t count = std::min(rest.size(), batch_events_);
        pushed_ += count;
        const auto later = std::ranges::partition_point(
            messages, [this](const MatchedMessage& message) { return message.receive.ordinal < pushed_; });
        push_piece(slice, rest.first(count), {messages.begin(), later});
        rest = rest.subspan(count);
        messages = {later, messages.end()};
    }
}

void EventQueue::push_piece(const SlicePointer& slice, std::span<Event> events,
                            std::span<const MatchedMessage> messages) {
    if (empty()) {
        front_ = {.slice = slice, .events = events, .messages = {messages.begin(), messages.end()}, .is_shared = true};
        return;
    }
    if (tail_.empty() || tail_.back().events.size() >= batch_events_ ||
        tail_.back().slice->size_in_bytes() >= full_batch_bytes) {
        tail_.push_back({.slice = std::make_shared<Slice>()});
    }
    Batch& last = tail_.back();
    last.slice->add(location_, *slice, events);
    last.events = last.slice->events;
    last.messages.insert(last.messages.end(), messages.begin(), messages.end());
}

void EventQueue::pop(const Store& store) {
    if (!stored_.empty()) {
        const Stored& next = stored_.front();
        std::vector<MatchedMessage> messages(next.messages.size / sizeof(MatchedMessage));
        store.read(next.messages.offset, bytes_in(messages));
        front_ = batch_of(decode_block(store.read(next.events), next.base, {}), std::move(messages));
        stored_.pop_front();
    } else if (!tail_.empty()) {
        front_ = std::move(tail_.front());
        tail_.pop_front();
    } else {
        front_ = {};
    }
}

std::size_t EventQueue::let_go_of_slice(Slice& settled) {
    if (front_.is_shared) {
        auto rest = std::make_shared<Slice>();
        rest->add(location_, *front_.slice, front_.events.subspan(front_.settled));
        if (front_.settled > 0) {
            settled.add(location_, *front_.slice, front_.events.first(front_.settled));
        }
        front_.messages.erase(front_.messages.begin(),
                              front_.messages.begin() + static_cast<std::ptrdiff_t>(front_.received));
        front_ = batch_of(std::move(rest), std::move(front_.messages));
    }
    std::size_t bytes = 0;
    for (const Batch& batch : tail_) {
        bytes += bytes_of(batch);
    }
    return bytes;
}

void EventQueue::spill(Store& store) {
    for (const Batch& batch : std::exchange(tail_, {})) {
        const EncodedBlock block = encode_block(*batch.slice, 1);
        stored_.push_back({.base = block.base,
                           .events = store.append(block.payload),
                           .messages = store.append(bytes_in(batch.messages))});
    }
}

std::optional<Time> EventQueue::find(const Store& store,
                                     const std::function<bool(const Slice&, const Event&)>& test) const {
    std::optional<Time> time;
    const auto search = [&](const Slice& slice, std::span<const Event> events) {
        const auto found = std::ranges::find_if(events, [&](const Event& event) { return test(slice, event); });
        time = found == events.end() ? time : found->time;
    };
    if (!empty()) {
        search(*front_.slice, front_.events.subspan(front_.settled + 1));
    }
    for (auto stored = stored_.begin(); !time && stored != stored_.end(); ++stored) {
        const SlicePointer slice = decode_block(store.read(stored->events), stored->base, {});
        search(*slice, slice->events);
    }
    for (auto batch = tail_.begin(); !time && batch != tail_.end(); ++batch) {
        search(*batch->slice, batch->events);
    }
    return time;
}

}  // namespace muster::trace::sync
