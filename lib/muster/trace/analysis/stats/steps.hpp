#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/query/search.hpp>

namespace muster::trace {

/// The durations of a program's steps. A step is the first, the second or a later state of a name on each thread.
class Steps {
public:
    /// The longest of a rank's threads.
    struct OfRank {
        Rank rank = 0;
        std::uint64_t duration = 0;
    };
    struct Step {
        NameId name = 0;
        /// Among those of its name, from 0.
        std::uint64_t index = 0;
        /// By ascending rank.
        std::vector<OfRank> ranks;
    };

    /// Of the states that the filter admits, and that lie wholly in its window.
    Steps(const Trace& trace, const Filter& filter);

    [[nodiscard]] bool empty() const { return in_order_.size() == 0; }
    /// In the order of their first starts. Once.
    void for_each(const std::function<void(const Step&)>& visit);

private:
    struct State {
        /// That of its whole step, once that is known.
        Time start;
        std::uint64_t index;
        NameId name;
        Rank rank;
        std::uint64_t duration;

        [[nodiscard]] auto step() const { return std::tie(name, index); }
    };
    struct ByStep {
        bool operator()(const State& a, const State& b) const {
            return std::tie(a.name, a.index, a.start) < std::tie(b.name, b.index, b.start);
        }
    };
    struct ByStart {
        bool operator()(const State& a, const State& b) const {
            return std::tie(a.start, a.name, a.index, a.rank, b.duration) <
                   std::tie(b.start, b.name, b.index, b.rank, a.duration);
        }
    };

    RecordSorter<State, ByStart> in_order_;
};

}  // namespace muster::trace
