#include <muster/trace/clocks/sync/kernel_ends.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/open_states.hpp>

#include <algorithm>

namespace muster::trace::sync {
namespace {

struct Kernel {
    Time begin;
    Time end;
    std::optional<std::int64_t> number;
};

/// The process group, which older profiles do not name, and the operation.
using Series = std::pair<std::string, std::string>;
using Kernels = std::map<Series, std::map<Rank, std::vector<Kernel>>>;

// Send and receive kernels, which also serve all-to-all, and rooted ones end when their own part is done.
std::string true_collective_in(std::string_view text) {
    std::string letters = lower_case(text);
    std::erase(letters, '_');
    for (const char* operation : {"allreduce", "allgather", "reducescatter", "barrier"}) {
        if (letters.find(operation) != std::string::npos) {
            return operation;
        }
    }
    return "";
}

void add_kernel(Kernels& kernels, Rank rank, std::string_view name, const OpenState& state, Time end) {
    Series series{"", true_collective_in(name)};
    Kernel kernel{.begin = state.start, .end = end};
    for (AttributeReader reader(state.attributes); reader.next();) {
        const auto* text = std::get_if<std::string_view>(&reader.value());
        if (text != nullptr && reader.key() == "Collective name") {
            series.second = true_collective_in(*text);
        } else if (text != nullptr && (reader.key() == "Process Group Name" || reader.key() == "Process Group Ranks")) {
            series.first += *text;
        } else if (const auto* number = std::get_if<std::int64_t>(&reader.value());
                   number != nullptr && reader.key() == "Seq") {
            kernel.number = *number;
        }
    }
    if (!series.second.empty()) {
        kernels[series][rank].push_back(kernel);
    }
}

Kernels find_kernels(const Trace& trace) {
    const std::vector<Name>& names = trace.definitions().names;
    std::vector<bool> is_kernel;
    std::ranges::transform(names, std::back_inserter(is_kernel), [](const Name& name) {
        return name.text.starts_with("ncclKernel") || name.text.starts_with("ncclDevKernel");
    });
    Kernels kernels;
    if (std::ranges::count(is_kernel, true) == 0) {
        return kernels;
    }
    OpenStates open;
    for_each_slice(trace.context(), *trace.read(), [&](const Slice& slice) {
        for (const Run& run : slice.runs) {
            StateStack& stack = open.of(run.location);
            for (const Event& event : slice.events_of(run)) {
                if (is_kernel[event.name] && event.kind() == Kind::enter) {
                    stack.replay(slice, {&event, 1});
                } else if (const auto found = event.kind() == Kind::leave ? stack.find(event.name) : std::nullopt) {
                    add_kernel(kernels, run.location.rank, names[event.name].text, stack.remove(*found), event.time);
                }
            }
        }
    });
    for (auto& [series, by_rank] : kernels) {
        for (auto& [rank, own] : by_rank) {
            std::ranges::sort(own, {}, &Kernel::begin);
        }
    }
    return kernels;
}

// What has to be added to one rank's clock to get another's.
struct Comparison {
    std::vector<Time> gaps;
    Time least = earliest_time;
    Time most = latest_time;
    bool names_groups = true;

    // Without numbers, only equal counts show that the kernels belong together.
    void add(std::span<const Kernel> own, std::span<const Kernel> others) {
        std::map<std::int64_t, const Kernel*> by_number;
        for (const Kernel& kernel : others) {
            by_number[kernel.number.value_or(&kernel - others.data())] = &kernel;
        }
        for (const Kernel& kernel : own) {
            const auto other = by_number.find(kernel.number.value_or(&kernel - own.data()));
            if (other != by_number.end() &&
                (kernel.number ? other->second->number.has_value() : own.size() == others.size())) {
                gaps.push_back(wrapping_subtract(other->second->end, kernel.end));
                least = std::max(least, wrapping_subtract(other->second->begin, kernel.end));
                most = std::min(most, wrapping_subtract(other->second->end, kernel.begin));
            }
        }
    }
};

Time median(std::vector<Time> values) {
    std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
    return values[values.size() / 2];
}

struct Estimate {
    Time offset;
    Time uncertainty;
};

std::optional<Estimate> estimate_from(const Comparison& comparison) {
    constexpr Time usual_scatter = 20'000;
    constexpr std::size_t enough = 3;
    if (comparison.gaps.empty() || comparison.least > comparison.most) {
        return std::nullopt;
    }
    const Time middle = median(comparison.gaps);
    std::vector<Time> deviations;
    std::ranges::transform(comparison.gaps, std::back_inserter(deviations),
                           [&](Time gap) { return std::abs(wrapping_subtract(gap, middle)); });
    const Time scatter =
        comparison.gaps.size() < enough
            ? std::max(wrapping_subtract(comparison.most, middle), wrapping_subtract(middle, comparison.least))
            : std::max(3 * std::min(median(deviations), latest_time / 3), usual_scatter);
    if (!comparison.names_groups && (comparison.gaps.size() < enough || scatter > 10 * usual_scatter)) {
        return std::nullopt;
    }
    const bool may_be_none = std::abs(middle) <= scatter && comparison.least <= 0 && comparison.most >= 0;
    return Estimate{may_be_none ? 0 : std::clamp(middle, comparison.least, comparison.most), scatter};
}

}  // namespace

void align_kernel_ends(const Trace& trace, Fit& fit) {
    std::map<std::pair<Rank, Rank>, Comparison> comparisons;
    for (const auto& [series, by_rank] : find_kernels(trace)) {
        const auto& [leader, leading] = *by_rank.begin();
        for (const auto& [rank, own] : by_rank) {
            Comparison& comparison = comparisons[{rank, leader}];
            const std::size_t before = comparison.gaps.size();
            comparison.add(own, leading);
            comparison.names_groups =
                comparison.names_groups && (!series.first.empty() || comparison.gaps.size() == before);
        }
    }
    std::multimap<Rank, std::pair<Rank, Estimate>> neighbours;
    for (const auto& [ranks, comparison] : comparisons) {
        if (const std::optional<Estimate> estimate = estimate_from(comparison)) {
            neighbours.emplace(ranks.second, std::pair(ranks.first, *estimate));
            neighbours.emplace(ranks.first,
                               std::pair(ranks.second, Estimate{-estimate->offset, estimate->uncertainty}));
        }
    }
    const auto clock_of = [&](Rank rank) -> ClockEstimate& {
        return *std::ranges::lower_bound(fit.clocks, rank, {}, &ClockEstimate::rank);
    };
    std::vector<Rank> placed;
    for (const ClockEstimate& clock : fit.clocks) {
        if (clock.basis == Basis::reference) {
            placed.push_back(clock.rank);
        }
    }
    for (std::size_t done = 0; done < placed.size(); ++done) {
        const Rank known = placed[done];
        for (auto [entry, end] = neighbours.equal_range(known); entry != end; ++entry) {
            const auto& [rank, estimate] = entry->second;
            if (ClockEstimate& clock = clock_of(rank); clock.basis == Basis::nothing) {
                clock.basis = Basis::kernels;
                clock.uncertainty = shifted_time(*clock_of(known).uncertainty, estimate.uncertainty);
                if (const Time offset =
                        shifted_time(fit.plan.contains(known) ? fit.plan[known].constant : 0, estimate.offset);
                    offset != 0) {
                    fit.plan[rank].constant = offset;
                }
                placed.push_back(rank);
            }
        }
    }
}

}  // namespace muster::trace::sync
