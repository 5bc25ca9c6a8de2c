#include <muster/mpi/staging/frame_rounds.hpp>

namespace muster::mpi {

FrameRounds::FrameRounds(const Context& context)
    : round_bytes_(batch_bytes(within_task(context), {.least = 1U << 16U, .best = 1U << 26U})),
      store_(context),
      last_claim_(context) {}

void FrameRounds::add(container::SealedFrame frame) {
    if (last_claim_.held() >= round_bytes_) {
        const std::uint64_t begin = store_.size();
        for (const container::SealedFrame& earlier : std::exchange(last_, {})) {
            store_.append({reinterpret_cast<const std::uint8_t*>(&earlier.header), sizeof earlier.header});
            store_.append(earlier.payload);
        }
        stored_.push_back({.offset = begin, .size = store_.size() - begin});
        last_claim_.hold(0);
    }
    last_claim_.hold(last_claim_.held() + sizeof frame + frame.payload.size());
    // Compressing leaves room for all that it was given.
    if (frame.payload.capacity() > 2 * frame.payload.size()) {
        frame.payload = Bytes(ByteView(frame.payload));
    }
    last_.push_back(std::move(frame));
}

std::vector<container::SealedFrame> FrameRounds::take() {
    if (stored_.empty()) {
        store_.clear();
        last_claim_.hold(0);
        return std::exchange(last_, {});
    }
    const Bytes bytes = store_.read(stored_.front());
    stored_.pop_front();
    std::vector<container::SealedFrame> frames;
    for (ByteReader reader(bytes); !reader.at_end();) {
        const auto header = reader.get<container::FrameHeader>();
        frames.push_back({.header = header, .payload = Bytes(reader.bytes(header.payload_size))});
    }
    return frames;
}

}  // namespace muster::mpi
