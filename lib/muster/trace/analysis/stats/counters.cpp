#include <muster/trace/analysis/stats/counters.hpp>

#include <bit>

namespace muster::trace {

void CounterRange::include(const CounterRange& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
    sum += other.sum;
    samples += other.samples;
    has_floats = has_floats || other.has_floats;
}

void measure_counters(const Trace& trace, Filter filter, bool by_rank, Sums<CounterRange>& ranges) {
    constexpr auto counter = static_cast<unsigned>(Kind::counter);
    if (trace.summary()->kinds.at(counter) == 0) {
        return;
    }
    filter.kinds &= 1U << counter;
    for_each_slice(trace.context(), *select_events(trace, filter), [&](const Slice& slice) {
        for (const Run& run : slice.runs) {
            for (const Event& event : slice.events_of(run)) {
                const Detail& detail = slice.detail(event);
                const auto type = static_cast<CounterType>(detail.variant);
                const long double value =
                    type == CounterType::float64 ? static_cast<long double>(std::bit_cast<double>(detail.number))
                    : type == CounterType::int64 ? static_cast<long double>(std::bit_cast<std::int64_t>(detail.number))
                                                 : static_cast<long double>(detail.number);
                if (!std::isnan(value)) {
                    const auto rank = static_cast<std::uint64_t>(by_rank ? run.location.rank : 0);
                    ranges[std::uint64_t{event.name} << 32U | rank].include(
                        {value, value, value, 1, type == CounterType::float64});
                }
            }
        }
    });
}

}  // namespace muster::trace
