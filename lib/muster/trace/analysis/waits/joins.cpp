#include <muster/trace/analysis/waits/joins.hpp>

namespace muster::trace::waits {
namespace {

// The end of the stretch outside MPI that holds the whole life of `thread`.
std::optional<Time> end_of_stretch_around(const Line& first, const Line& thread) {
    const std::size_t count =
        first.stretches.count_leading(0, [&](const Stretch& stretch) { return stretch.start <= thread.begin; });
    if (count == 0 || thread.begin < first.begin || first.stretches[count - 1].communicates != 0) {
        return std::nullopt;
    }
    const Time end = count < first.stretches.size() ? +first.stretches[count].start : first.end;
    return thread.end <= end ? std::optional(end) : std::nullopt;
}

}  // namespace

Joins::Joins(const History& history) : starters_(history.lines.size()) {
    const std::deque<Line>& lines = history.lines;
    const auto counts = [&](LineId id) { return lines[id].communicates && !lines[id].is_gpu; };
    for (LineId id = 0; id < lines.size(); ++id) {
        if (counts(id)) {
            LineId& first = first_threads_.try_emplace(lines[id].location.rank, id).first->second;
            first = lines[id].location < lines[first].location ? id : first;
        }
    }
    // By the stretch that they end.
    std::map<std::pair<LineId, Time>, LineId> last_threads;
    for (LineId id = 0; id < lines.size(); ++id) {
        const Line& line = lines[id];
        const LineId first = counts(id) && line.begin < line.end ? first_threads_.at(line.location.rank) : id;
        if (const auto end = first != id ? end_of_stretch_around(lines[first], line) : std::nullopt) {
            starters_[id] = first;
            // A longer rest shows that the first thread had work of its own.
            if (distance(line.end, *end) <= distance(line.begin, line.end) / 20) {
                LineId& last = last_threads.try_emplace({first, *end}, id).first->second;
                last = line.end > lines[last].end ? id : last;
            }
        }
    }
    for (const auto& [stretch, id] : last_threads) {
        joined_[{stretch.first, lines[id].end}] = id;
    }
}

std::optional<LineId> Joins::last_joined(LineId id, Time time) const {
    auto found = joined_.upper_bound({id, time});
    return found != joined_.begin() && (--found)->first.first == id ? std::optional(found->second) : std::nullopt;
}

}  // namespace muster::trace::waits
