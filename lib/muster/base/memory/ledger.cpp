#include <muster/base/memory/ledger.hpp>

#include <muster/base/threads/parallel.hpp>

#include <atomic>

namespace muster {

class Ledger {
public:
    std::atomic<std::uint64_t> used = 0;
    std::atomic<std::uint64_t> high_water = 0;
    /// The claims that hold anything.
    std::atomic<std::uint64_t> holders = 0;
};

std::shared_ptr<Ledger> new_ledger() { return std::make_shared<Ledger>(); }

std::uint64_t Context::high_water() const { return ledger->high_water; }

Claim::Claim(Claim&& other) noexcept
    : ledger_(std::move(other.ledger_)), budget_(other.budget_), held_(std::exchange(other.held_, 0)) {}

Claim& Claim::operator=(Claim&& other) noexcept {
    std::swap(ledger_, other.ledger_);
    std::swap(budget_, other.budget_);
    std::swap(held_, other.held_);
    return *this;
}

std::uint64_t Claim::room() const {
    const std::uint64_t of_others = ledger_->used - held_;
    // What is left when the budget is spent shrinks with the number of claims, or thousands of them would add up.
    constexpr std::uint64_t few = 32;
    const std::uint64_t least = std::min<std::uint64_t>(budget_ / 128, 1U << 19U) * few / (few + ledger_->holders);
    return std::max((budget_ - std::min(budget_, of_others)) / 2, least);
}

bool Claim::try_hold(std::uint64_t bytes) {
    if (bytes > held_ && bytes > room()) {
        return false;
    }
    hold(bytes);
    return true;
}

bool Claim::grow(std::uint64_t bytes) {
    // In steps, so that the ledger, which all threads share, is seldom written.
    const std::uint64_t more = bytes + (1U << 14U);
    if (held_ != 0 && more > spare_room()) {
        return false;
    }
    hold(more);
    return true;
}

void Claim::hold(std::uint64_t bytes) {
    if (bytes != held_) {
        if (held_ == 0) {
            ++ledger_->holders;
        } else if (bytes == 0) {
            --ledger_->holders;
        }
        const std::uint64_t used = ledger_->used += bytes - std::exchange(held_, bytes);
        for (std::uint64_t high = ledger_->high_water;
             used > high && !ledger_->high_water.compare_exchange_weak(high, used);) {
        }
    }
}

std::uint64_t Claim::hold_some(std::uint64_t each, std::uint64_t least, std::uint64_t most) {
    const std::uint64_t count = std::max(least, std::min(room() / std::max<std::uint64_t>(each, 1), most));
    hold(count * each);
    return count;
}

std::uint64_t batch_bytes(const Context& context, const BatchSize& size) {
    return std::max(size.least, std::min(context.memory / 16 / thread_count(context) / size.swell, size.best));
}

std::uint64_t largest_whole(const Context& context) { return std::max<std::uint64_t>(context.memory / 2, 1U << 26U); }

Context within_task(const Context& context) {
    return {.threads = 1, .memory = context.memory, .tmpdir = context.tmpdir, .ledger = context.ledger};
}

}  // namespace muster
