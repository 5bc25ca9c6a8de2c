#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/matching/message_key_hash.hpp>

#include <unordered_map>

namespace muster::formats::rlog {

/// Numbers the arrows of each channel in the order of their file, and keeps the numbers in a store, a batch at a time.
/// Arrows come by their ends, which says little about their channels. So once the counters have no room, all later
/// arrows are numbered by sorting.
class ArrowNumbers {
public:
    /// In place of a number.
    static constexpr std::uint32_t left_out = UINT32_MAX;

    ArrowNumbers(const Context& context, Store& store)
        : context_(&context), store_(&store), claim_(context), uncounted_(context) {}

    /// Nothing for an arrow that is left out.
    void add(const std::optional<trace::MessageKey>& channel);
    /// Returns where the numbers since the last call lie in the store. They are right after `finish`.
    [[nodiscard]] std::uint64_t end_batch();
    void finish();

private:
    /// The sender, the receiver and the tag; then the arrow's batch and its place there. A counter that was
    /// put aside has `counted` for a batch, and then its count.
    using Uncounted = std::array<std::int32_t, 5>;
    static constexpr std::int32_t counted = -1;

    void put_counters_aside();

    const Context* context_;
    Store* store_;
    /// Of the counters.
    Claim claim_;
    std::unordered_map<trace::MessageKey, std::uint32_t, trace::MessageKeyHash> counters_;
    RecordSorter<Uncounted> uncounted_;
    Bytes batch_;
    std::vector<Store::Place> batches_;
};

}  // namespace muster::formats::rlog
