#include <muster/trace/analysis/waits/dependencies.hpp>

#include <muster/base/memory/paged_map.hpp>

namespace muster::trace::waits {
namespace {

// When a line was last in a collective with each of a few groups, the latest first.
class Meetings {
public:
    void add(std::uint32_t group, Time time) {
        auto* const old = std::ranges::find(all_.begin(), all_.end() - 1, group, &Meeting::group);
        std::move_backward(all_.begin(), old, old + 1);
        all_.front() = {group, time};
    }

    [[nodiscard]] Time last_with(const Meetings& other) const {
        const auto* const found = std::ranges::find_if(all_, [&](const Meeting& own) {
            return own.group == 0 || std::ranges::count(other.all_, own.group, &Meeting::group) > 0;
        });
        return found != all_.end() ? found->time : earliest_time;
    }

private:
    struct Meeting {
        std::uint32_t group = 0;
        Time time = earliest_time;
    };

    std::array<Meeting, 8> all_;
};

}  // namespace

void Dependencies::make_waits(History& history) {
    const Time run_start = history.run().first;
    std::vector<Meetings> meetings(history.lines.size());
    std::vector<Time> free_from(history.lines.size(), earliest_time);
    // The end of the last wait between two lines, whichever has waited.
    PagedMap<std::uint64_t, Time> last_waits(*context_);
    while (const Dependency* const next = all_.next()) {
        Line& line = history.lines[next->line];
        const Time start = std::max({next->start, free_from[next->line], line.begin});
        if (start < next->end && next->partner != next->line) {
            const auto [low, high] = std::minmax(next->line, next->partner);
            const Time together =
                next->group != 0 ? last_waits.find(std::uint64_t{low} << 32U | high).value_or(run_start)
                                 : std::exchange(last_waits.at(std::uint64_t{low} << 32U | high, run_start), next->end);
            const Time since = std::max(together, meetings[next->line].last_with(meetings[next->partner]));
            line.waits.push_back({.start = start,
                                  .end = free_from[next->line] = next->end,
                                  .since = std::min(since, start),
                                  .partner = next->partner,
                                  .call = next->call,
                                  .kind = static_cast<WaitKind>(next->kind)});
        }
        if (next->group != 0) {
            meetings[next->line].add(next->group, next->end);
        }
    }
}

}  // namespace muster::trace::waits
