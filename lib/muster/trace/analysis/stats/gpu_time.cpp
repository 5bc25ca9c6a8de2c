#include <muster/trace/analysis/stats/gpu_time.hpp>

#include <muster/trace/analysis/name_kinds.hpp>
#include <muster/trace/analysis/rank_order.hpp>
#include <muster/trace/open_states.hpp>

namespace muster::trace {
namespace {

class Gpu {
public:
    void start(GpuWork work, Time time) {
        pass_time(time);
        ++running(work);
    }
    void end(GpuWork work, Time time) {
        pass_time(time);
        --running(work);
    }

    GpuTime sums;

private:
    std::uint64_t& running(GpuWork work) { return running_.at(static_cast<std::size_t>(work)); }

    void pass_time(Time now) {
        const std::uint64_t passed = distance(std::exchange(previous_, now).value_or(now), now);
        const bool computes = running(GpuWork::compute) > 0;
        const bool communicates = running(GpuWork::communication) > 0;
        sums.span += passed;
        sums.idle += computes || communicates || running(GpuWork::transfer) > 0 ? 0 : passed;
        sums.compute += computes ? passed : 0;
        sums.communication += communicates ? passed : 0;
        sums.overlap += computes && communicates ? passed : 0;
    }

    std::optional<Time> previous_;
    std::array<std::uint64_t, 4> running_{};
};

}  // namespace

std::map<Rank, GpuTime> measure_gpus(const Trace& trace, const Filter& filter) {
    const GpuNames names(trace.definitions());
    if (!names.has_any()) {
        return {};
    }
    std::map<Rank, Gpu> gpus;
    OpenStates open;
    Quota quota = quota_for_following(trace.context());
    const auto add = [&](Location location, const Event& event) {
        const GpuWork work = event.kind() <= Kind::leave ? names.of(location, event.name) : GpuWork::none;
        if (work == GpuWork::none) {
            return;
        }
        if (StateStack& stack = open.of(location); event.kind() == Kind::enter) {
            stack.enter({.start = event.time, .name = event.name});
            gpus[location.rank].start(work, event.time);
        } else if (const std::optional<std::size_t> position = stack.find(event.name)) {
            stack.remove(*position);
            gpus[location.rank].end(work, event.time);
        }
    };
    for_each_slice(trace.context(), *extract(trace, filter), [&](const Slice& slice) {
        for_each_in_rank_order(slice, [&](std::size_t run, std::span<const Event> events) {
            std::ranges::for_each(events, [&](const Event& event) { add(slice.runs[run].location, event); });
        });
        quota.require(open.weight());
    });
    for (const auto& [location, stack] : open.stacks()) {
        for (const OpenState& state : stack->states()) {
            gpus[location.rank].end(names.of(location, state.name), trace.summary()->total().last);
        }
    }
    std::map<Rank, GpuTime> times;
    for (const auto& [rank, gpu] : gpus) {
        times[rank] = gpu.sums;
    }
    return times;
}

}  // namespace muster::trace
