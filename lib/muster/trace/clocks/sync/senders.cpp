#include <muster/trace/clocks/sync/senders.hpp>

#include <muster/trace/matching/spilling_matcher.hpp>
#include <muster/trace/slice.hpp>

namespace muster::trace::sync {

RecordSorter<MatchedMessage> find_senders(const Trace& trace) {
    RecordSorter<MatchedMessage> messages(trace.context());
    SpillingMatcher<EventPlace> matcher(trace.context());
    std::unordered_map<Location, std::uint64_t, LocationHash> counts;
    const auto add = [&](const Location& location, const Slice& slice, const Event& event, std::uint64_t ordinal) {
        const MessageKey key = MessageKey::of(location.rank, event.kind(), slice.detail(event));
        const EventPlace own{event.time, location, ordinal};
        if (const auto other = key.can_match() ? matcher.match(key, event.kind(), own) : std::nullopt) {
            messages.add(event.kind() == Kind::send ? MatchedMessage{*other, own} : MatchedMessage{own, *other});
        }
    };
    for_each_slice(
        trace.context(), *trace.read(),
        [&](const Slice& slice) {
            for (const Run& run : slice.runs) {
                std::uint64_t& count = counts[run.location];
                for (const Event& event : slice.events_of(run)) {
                    if (is_message(event.kind())) {
                        add(run.location, slice, event, count);
                    }
                    ++count;
                }
            }
        },
        trace.event_count());
    matcher.finish(
        [&](const MessageKey&, const EventPlace& send, const EventPlace& receive) { messages.add({receive, send}); },
        [](const MessageKey&, Kind, const EventPlace&) {});
    return messages;
}

}  // namespace muster::trace::sync
