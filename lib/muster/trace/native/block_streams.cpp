#include <muster/trace/native/block_streams.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/native/layout.hpp>

namespace muster::trace::native {
namespace {

// What a checkpoint has to say to those who replay events.
SlicePointer enters_of(const Slice& checkpoint) {
    auto enters = std::make_shared<Slice>();
    for (const Run& run : checkpoint.runs) {
        enters->add(run.location, checkpoint, checkpoint.events_of(run).first(run.end - run.begin - 1));
    }
    return enters;
}

void check_order(const File& file, const container::Frame& frame, Time& read_through) {
    file.reader().decode(frame, [&] {
        ByteReader payload(frame.payload());
        if (frame.header.base < std::exchange(read_through, read_block_head(payload, frame.header.base).last)) {
            malformed("a block starts before the previous one ends");
        }
    });
}

class OrderedStream : public Stream {
public:
    OrderedStream(const File& file, std::unique_ptr<BlockFeed> feed, std::size_t slice_bytes)
        : file_(&file), feed_(std::move(feed)), slice_bytes_(slice_bytes) {}

    SliceTask next() override {
        container::Frame frame;
        if (!feed_->next(frame)) {
            return nullptr;
        }
        check_order(*file_, frame, read_through_);
        return [file = file_, frame = std::move(frame)] {
            const SlicePointer slice = file->decode(frame);
            return frame.header.type == checkpoint_frame ? enters_of(*slice) : slice;
        };
    }
    [[nodiscard]] std::size_t slice_bytes() const override { return slice_bytes_; }

private:
    const File* file_;
    std::unique_ptr<BlockFeed> feed_;
    std::size_t slice_bytes_;
    Time read_through_ = earliest_time;
};

}  // namespace

StreamPointer stream_ordered(const File& file, std::unique_ptr<BlockFeed> feed, std::size_t slice_bytes) {
    return std::make_unique<OrderedStream>(file, std::move(feed), slice_bytes);
}

RawStream::RawStream(const File& file, std::unique_ptr<BlockFeed> feed, Location location, const ClockMap* clock,
                     std::size_t events)
    : file_(&file), feed_(std::move(feed)), location_(location), clock_(clock), events_(events) {}

SlicePointer RawStream::read() {
    if (decoder_.remaining() == 0) {
        thread_local container::Frame frame;
        if (!feed_->next(frame)) {
            return nullptr;
        }
        block_offset_ = frame.ref.offset;
        check_order(*file_, frame, stored_through_);
        if (frame.header.type == checkpoint_frame) {
            return enters_of(*file_->decode(frame));
        }
        file_->reader().decode(frame, [&] { decoder_.load(frame.payload(), frame.header.base, file_->limits()); });
    }
    // Fewer, if they have large attributes.
    const std::size_t count =
        std::max<std::size_t>(slice_bytes() / (typical_event_bytes + decoder_.attribute_bytes_each()), 1);
    auto slice = std::make_shared<Slice>();
    decode_at(file_->reader().name(), block_offset_, [&] { decoder_.decode(*slice, count); });
    return slice;
}

SliceTask RawStream::next() {
    SlicePointer slice = read();
    if (!slice) {
        return nullptr;
    }
    for (const Run& run : slice->runs) {
        if (run.location != location_) {
            throw_damaged(file_->reader().name(), block_offset_,
                          "a block holds another location than the catalogue says");
        }
        if (clock_ != nullptr) {
            held_ += apply_clock(*clock_, *slice, run, corrected_through_);
        }
    }
    return ready(std::move(slice));
}

}  // namespace muster::trace::native
