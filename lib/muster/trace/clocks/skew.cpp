#include <muster/trace/clocks/skew.hpp>

#include <muster/base/bytes.hpp>

#include <fmt/format.h>

#include <map>

namespace muster::trace {

void note_skew(const Context& context, const Summary& summary) {
    std::map<Rank, Extent> spans;
    for (const auto& [location, extent] : summary.locations) {
        spans[location.rank].include(extent);
    }
    // A rank that logs little may well do so before another begins.
    std::erase_if(spans, [](const std::pair<const Rank, Extent>& entry) { return entry.second.events < 10; });
    if (spans.empty()) {
        return;
    }
    const auto& [early, first] =
        *std::ranges::min_element(spans, {}, [](const auto& entry) { return entry.second.last; });
    const auto& [late, second] =
        *std::ranges::max_element(spans, {}, [](const auto& entry) { return entry.second.first; });
    if (second.first > first.last) {
        const auto gap = static_cast<Time>(std::min<std::uint64_t>(distance(first.last, second.first), latest_time));
        context.note(
            fmt::format("rank {} begins {} s after rank {} has ended, so their clocks may disagree; "
                        "'muster trace sync' finds the offsets, and 'muster trace shift' applies known ones",
                        late, seconds_text(gap), early));
    }
}

}  // namespace muster::trace
