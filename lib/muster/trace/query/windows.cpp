#include <muster/trace/query/windows.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/trace/open_states.hpp>
#include <muster/trace/query/extract.hpp>
#include <muster/trace/query/seeker.hpp>
#include <muster/trace/stream.hpp>

#include <map>

namespace muster::trace {
namespace {

constexpr std::uint64_t most_windows = 100'000;

// The numbers of the windows to write. Throws if they become too many.
class WindowNumbers {
public:
    WindowNumbers(Time start, Time length) : start_(start), length_(length) {}

    [[nodiscard]] std::uint64_t of(Time time) const {
        return distance(start_, std::max(start_, time)) / static_cast<std::uint64_t>(length_);
    }

    void add(Time from, Time to) {
        std::uint64_t first = of(from);
        std::uint64_t last = of(to);
        for (auto run = runs.lower_bound(first); run != runs.end() && run->second <= last; run = runs.erase(run)) {
            first = std::min(first, run->second);
            last = std::max(last, run->first);
            count -= run->first - run->second + 1;
        }
        if (last - first >= most_windows - count) {
            fail(Fault::limit, "pieces of {} seconds would be more than {}", seconds_text(length_), most_windows);
        }
        count += last - first + 1;
        runs.emplace(last, first);
    }

    /// The first of each run of them, by its last.
    std::map<std::uint64_t, std::uint64_t> runs;
    std::uint64_t count = 0;

private:
    Time start_;
    Time length_;
};

// Those in which a chosen event lies, or a chosen state is open. A few stray times may lie years from the rest.
void add_busy_windows(const Trace& trace, Filter filter, Time start, Time last, WindowNumbers& numbers) {
    OpenStates open;
    Quota quota = quota_for_listing(trace.context());
    std::map<Location, Time> latest;
    filter.window.first = earliest_time;
    for_each_slice(trace.context(), *select_events(trace, filter), [&](const Slice& slice) {
        for (const Run& run : slice.runs) {
            StateStack& stack = open.of(run.location);
            Time& before = latest[run.location];
            for (const Event& event : slice.events_of(run)) {
                if (event.time >= start) {
                    numbers.add(stack.states().empty() ? event.time : before, event.time);
                }
                stack.replay(slice, {&event, 1});
                before = event.time;
            }
        }
        quota.require(open.weight());
    });
    for (const auto& [location, stack] : open.stacks()) {
        if (!stack->states().empty()) {
            numbers.add(latest.at(location), last);
        }
    }
}

}  // namespace

void for_each_window(const Trace& trace, const Filter& filter, Time length,
                     const std::function<void(std::int64_t, Stream&)>& write) {
    const Extent all = trace.summary()->total();
    const Time start = filter.window.first == earliest_time ? all.first : filter.window.first;
    const Time last = std::min(filter.window.last, all.last);
    if (std::max(start, all.first) > last) {
        return;
    }
    WindowNumbers numbers(start, length);
    const std::uint64_t further_windows = numbers.of(last) - numbers.of(all.first);
    const Trace seekable = trace.is_seekable() || further_windows == 0 ? trace : native_copy(trace);
    // Trying a few is quicker than reading all to see which are empty.
    constexpr std::uint64_t few = 1000;
    further_windows < few ? numbers.add(all.first, last) : add_busy_windows(seekable, filter, start, last, numbers);
    std::uint64_t done = 0;
    for (const auto& [last_number, first_number] : numbers.runs) {
        for (std::uint64_t number = first_number; number - first_number <= last_number - first_number; ++number) {
            Filter own = filter;
            own.window.first = wrapping_add(start, static_cast<Time>(number * static_cast<std::uint64_t>(length)));
            own.window.last =
                std::min(filter.window.last, checked_sum(own.window.first, length - 1).value_or(latest_time));
            write(static_cast<std::int64_t>(number), *extract(seekable, own));
            trace.context().progress(++done, numbers.count);
        }
    }
}

}  // namespace muster::trace
