#pragma once

#include <muster/trace/merge/spill.hpp>

namespace muster::trace {

/// Sorts any number of events within the memory budget. Those with the same time and location keep the order in which
/// they came. As a source, it can be read any number of times.
class MUSTER_INTERNAL Sorter : public Source {
public:
    Sorter(const Context& context, std::shared_ptr<Spill> spill) : context_(&context), spill_(std::move(spill)) {}

    /// Calls `fill` for more events until it returns false, having added its last. They may be in any order, and the
    /// slice need not be grouped. `fill` should return once the slice has `bytes` bytes. Sorting runs beside it.
    void read(const std::function<bool(Slice& slice, std::size_t bytes)>& fill);

    [[nodiscard]] const Summary& summary() const { return summary_; }
    [[nodiscard]] std::vector<Lane> lanes(const Window& window) override;

private:
    const Context* context_;
    std::shared_ptr<Spill> spill_;
    std::vector<std::shared_ptr<const Spill::Stored>> sorted_;
    Summary summary_;
};

}  // namespace muster::trace
