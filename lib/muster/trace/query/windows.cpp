#include <muster/trace/query/windows.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/trace/query/extract.hpp>
#include <muster/trace/query/seeker.hpp>

namespace muster::trace {

void for_each_window(const Trace& trace, const Filter& filter, Time length,
                     const std::function<void(std::int64_t, Stream&)>& write) {
    constexpr std::uint64_t most_windows = 100'000;
    const Extent all = trace.summary()->total();
    const Time start = filter.window.first == earliest_time ? all.first : filter.window.first;
    const Time last = std::min(filter.window.last, all.last);
    if (std::max(start, all.first) > last) {
        return;
    }
    const auto step = static_cast<std::uint64_t>(length);
    const std::uint64_t first_number = distance(start, std::max(start, all.first)) / step;
    const std::uint64_t last_number = distance(start, last) / step;
    if (last_number - first_number >= most_windows) {
        fail(Fault::limit, "pieces of {} seconds would be more than {}", seconds_text(length), most_windows);
    }
    const Trace seekable = trace.is_seekable() || first_number == last_number ? trace : native_copy(trace);
    for (std::uint64_t number = first_number; number <= last_number; ++number) {
        Filter own = filter;
        own.window.first = wrapping_add(start, static_cast<Time>(number * step));
        own.window.last = std::min(filter.window.last, checked_sum(own.window.first, length - 1).value_or(latest_time));
        write(static_cast<std::int64_t>(number), *extract(seekable, own));
        trace.context().progress(number - first_number + 1, last_number - first_number + 1);
    }
}

}  // namespace muster::trace
