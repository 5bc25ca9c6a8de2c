#pragma once

#include <muster/base/bytes.hpp>
#include <muster/base/memory/store.hpp>
#include <muster/container/frame.hpp>

#include <deque>

namespace muster::mpi {

/// Frames that wait to be written, in rounds of a size that fits the budget. All rounds but the last lie in a store.
class FrameRounds {
public:
    explicit FrameRounds(const Context& context);

    void add(container::SealedFrame frame);
    [[nodiscard]] std::uint64_t rounds() const { return stored_.size() + (last_.empty() ? 0 : 1); }
    /// The next round, or nothing after the last.
    [[nodiscard]] std::vector<container::SealedFrame> take();

private:
    std::uint64_t round_bytes_;
    Store store_;
    /// Where each round's frames begin and end.
    std::deque<Store::Place> stored_;
    std::vector<container::SealedFrame> last_;
    Claim last_claim_;
};

}  // namespace muster::mpi
