#pragma once

// `Context::memory` is divided here, and nowhere else. Whatever grows with the input holds a `Claim`, and spills,
// evicts or works in smaller groups when that has no room. Work is cut into batches of `batch_bytes`.

#include <muster/base.hpp>

namespace muster {

/// A part of the budget, for as long as it lives. No claim gets more than it leaves for others: so the first gets up to
/// a half, a second beside it a quarter, and any number of them fit. Use each from one thread at a time.
class MUSTER_INTERNAL Claim {
public:
    explicit Claim(const Context& context) : ledger_(context.ledger), budget_(context.memory) {}
    Claim(Claim&& other) noexcept;
    Claim& operator=(Claim&& other) noexcept;
    ~Claim() { hold(0); }

    /// A new one on the same ledger, which holds nothing.
    [[nodiscard]] Claim another() const { return Claim(Context{.memory = budget_, .ledger = ledger_}); }

    [[nodiscard]] std::uint64_t held() const { return held_; }
    /// The most that it may hold now. Some is left even when the budget is spent, so that all work gets on.
    [[nodiscard]] std::uint64_t room() const;
    /// Less, for what is about as quick to read back from a file.
    [[nodiscard]] std::uint64_t spare_room() const { return room() / 4; }

    /// Holds `bytes` in all, if there is room or that is no more than it holds.
    [[nodiscard]] bool try_hold(std::uint64_t bytes);
    /// For a table that has grown to `bytes` and could spill: holds at least that, if there is spare room or it holds
    /// nothing yet. False means that it is time to spill.
    [[nodiscard]] bool keeps(std::uint64_t bytes) { return bytes <= held_ || grow(bytes); }
    /// Holds `bytes` in all, room or not: for what cannot be done with less.
    void hold(std::uint64_t bytes);
    /// Holds as many things of `each` bytes as there is room for, from `least` to `most`, and returns how many.
    [[nodiscard]] std::uint64_t hold_some(std::uint64_t each, std::uint64_t least, std::uint64_t most);

private:
    [[nodiscard]] bool grow(std::uint64_t bytes);

    std::shared_ptr<Ledger> ledger_;
    std::uint64_t budget_;
    std::uint64_t held_ = 0;
};

struct BatchSize {
    std::uint64_t least = 0;
    /// Larger batches are no quicker.
    std::uint64_t best = 0;
    /// How many times its size a batch takes while it is worked on.
    std::uint64_t swell = 1;
};

/// The size for a unit of work, such that a few on each thread fit. It does not depend on the claims, so neither do
/// the blocks of an output.
[[nodiscard]] MUSTER_INTERNAL std::uint64_t batch_bytes(const Context& context, const BatchSize& size);

/// The limit for one thing that can be neither cut nor spilled, such as a chunk that is compressed as a whole.
[[nodiscard]] MUSTER_INTERNAL std::uint64_t largest_whole(const Context& context);

/// With the same budget and folder, but one thread and no callbacks: for work within a task.
[[nodiscard]] MUSTER_INTERNAL Context within_task(const Context& context);

}  // namespace muster
