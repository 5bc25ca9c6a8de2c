#include <muster/trace/live/backlog.hpp>

#include <bit>

namespace muster::trace::live {
namespace {

template <class Value>
using BytesOf = std::array<std::uint8_t, sizeof(Value)>;

}  // namespace

void Backlog::push(Queue& queue, const container::Frame& frame, bool keeps_payload) {
    const Entry entry{.place = store_.size(), .header = frame.header, .offset = frame.ref.offset};
    store_.append(std::bit_cast<BytesOf<Entry>>(entry));
    if (keeps_payload) {
        store_.append(frame.payload());
    }
    if (!queue.front) {
        queue.front = entry;
    } else if (queue.back == queue.front->place) {
        queue.front->next = entry.place;
    } else {
        store_.overwrite(queue.back, std::bit_cast<BytesOf<std::uint64_t>>(entry.place));
    }
    queue.back = entry.place;
    ++entries_;
}

void Backlog::pop(Queue& queue) {
    if (!queue.front || queue.front->place == queue.back) {
        queue.front.reset();
    } else {
        BytesOf<Entry> bytes{};
        store_.read(queue.front->next, bytes);
        queue.front = std::bit_cast<Entry>(bytes);
    }
    if (--entries_ == 0) {
        store_.clear();
    }
}

Bytes Backlog::payload(const Entry& entry) const {
    return store_.read({.offset = entry.place + sizeof(Entry), .size = entry.header.payload_size});
}

}  // namespace muster::trace::live
