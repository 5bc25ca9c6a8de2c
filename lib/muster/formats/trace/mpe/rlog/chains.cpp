#include <muster/formats/trace/mpe/rlog/chains.hpp>

namespace muster::formats::rlog {

ChainBuilder::ChainBuilder(const Context& context, Store& store)
    : store_(&store), most_waiting_(batch_bytes(context, {.least = 1U << 12U, .best = 1U << 20U})) {}

void ChainBuilder::add(const Interval& interval, const Fields& event) {
    // A level ascends by end, so it needs only as many chains as it has states open at once.
    constexpr std::size_t most_chains = 4096;
    std::vector<Tail>& tails = tails_[interval.level];
    std::size_t chain = chains_.size();
    if (const auto later = std::ranges::upper_bound(tails, interval.start, {}, &Tail::end); later != tails.begin()) {
        chain = (later - 1)->chain;
        tails.erase(later - 1);
    } else if (tails.size() < most_chains) {
        chains_.emplace_back();
        waiting_.emplace_back();
    } else {
        malformed("more than {} states of level {} overlap or run backward", most_chains, interval.level);
    }
    tails.insert(std::ranges::upper_bound(tails, interval.end, {}, &Tail::end), {.end = interval.end, .chain = chain});
    waiting_[chain].append(event.bytes(0, event_size));
    waiting_bytes_ += event_size;
    if (waiting_bytes_ >= std::max(most_waiting_, chains_.size() * event_size)) {
        flush();
    }
}

void ChainBuilder::flush() {
    for (std::size_t chain = 0; chain < chains_.size(); ++chain) {
        if (const Bytes records = std::exchange(waiting_[chain], {}); !records.empty()) {
            chains_[chain].append(store_->append(records).offset, records.size() / event_size);
        }
    }
    waiting_bytes_ = 0;
}

std::vector<Chain> ChainBuilder::finish() {
    flush();
    return std::move(chains_);
}

}  // namespace muster::formats::rlog
