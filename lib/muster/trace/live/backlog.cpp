#include <muster/trace/live/backlog.hpp>

#include <muster/base/fail.hpp>

#include <bit>

namespace muster::trace::live {
namespace {

template <class Value>
using BytesOf = std::array<std::uint8_t, sizeof(Value)>;

}  // namespace

void Backlog::push(Queue& queue, const container::Frame& frame, bool keeps_payload) {
    const Entry entry{.place = end_, .header = frame.header, .offset = frame.ref.offset};
    end_ += sizeof(Entry);
    if (keeps_payload) {
        file_.write_at(end_, frame.payload());
        end_ += frame.payload().size();
    }
    if (!queue.front) {
        queue.front = entry;
    } else {
        file_.write_at(entry.place, std::bit_cast<BytesOf<Entry>>(entry));
        if (queue.back == queue.front->place) {
            queue.front->next = entry.place;
        } else {
            file_.write_at(queue.back, std::bit_cast<BytesOf<std::uint64_t>>(entry.place));
        }
    }
    queue.back = entry.place;
    ++entries_;
}

void Backlog::pop(Queue& queue) {
    if (!queue.front || queue.front->place == queue.back) {
        queue.front.reset();
    } else {
        BytesOf<Entry> bytes{};
        if (file_.read_at(queue.front->next, bytes) != bytes.size()) {
            fail(Fault::io, "{}: has been cut short", file_.name());
        }
        queue.front = std::bit_cast<Entry>(bytes);
    }
    if (--entries_ == 0) {
        end_ = 0;
    }
}

Bytes Backlog::payload(const Entry& entry) const {
    Bytes bytes(entry.header.payload_size);
    bytes.resize(file_.read_at(entry.place + sizeof(Entry), bytes));
    return bytes;
}

}  // namespace muster::trace::live
