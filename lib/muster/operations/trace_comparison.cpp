#include <muster/operations/trace_comparison.hpp>

#include <muster/formats/trace/definition_parts.hpp>
#include <muster/trace/query/event_scan.hpp>

#include <fmt/format.h>

namespace muster::operations {
namespace {

using trace::EventRow;

bool is_held_by(const EventRow& earlier, const trace::Definitions& of_earlier, const EventRow& later,
                const trace::Definitions& of_later) {
    const trace::Detail& a = earlier.detail;
    const trace::Detail& b = later.detail;
    const trace::Name& name = of_earlier.names[earlier.name];
    const trace::Name& later_name = of_later.names[later.name];
    return earlier.time == later.time && earlier.location == later.location && earlier.kind == later.kind &&
           name.text == later_name.text && (name.category.empty() || name.category == later_name.category) &&
           (a.peer == trace::unknown || a.peer == b.peer) && a.tag == b.tag && a.bytes == b.bytes && a.lead == b.lead &&
           a.variant == b.variant && (is_communication(earlier.kind) || a.number == b.number) &&
           of_earlier.communicators[a.communicator].key == of_later.communicators[b.communicator].key &&
           earlier.attributes == later.attributes;
}

}  // namespace

// Both come in the total order, so each event of `earlier` can only be found past the one before it.
std::string lacking_from(const trace::Trace& earlier, const trace::Trace& later) {
    constexpr std::uint64_t progress_step = 1U << 16U;
    trace::Seeker in_earlier(earlier);
    trace::Seeker in_later(later);
    trace::EventScan of_earlier(in_earlier, {});
    trace::EventScan of_later(in_later, {});
    EventRow wanted;
    EventRow found;
    for (std::uint64_t done = 1; of_earlier.next(wanted); ++done) {
        do {
            if (!of_later.next(found) ||
                std::tie(found.time, found.location) > std::tie(wanted.time, wanted.location)) {
                return fmt::format("events of rank {}", wanted.location.rank);
            }
        } while (!is_held_by(wanted, earlier.definitions(), found, later.definitions()));
        if (done % progress_step == 0) {
            earlier.context().progress(done, earlier.event_count());
        }
    }
    return formats::lacking_parts(earlier.definitions(), later.definitions()).text();
}

}  // namespace muster::operations
