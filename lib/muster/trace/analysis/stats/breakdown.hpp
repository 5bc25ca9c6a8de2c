#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/analysis/activities.hpp>
#include <muster/trace/query/search.hpp>

namespace muster::trace {

/// What tells the rows of a breakdown apart.
struct BreakdownKeys {
    bool rank = false;
    bool thread = false;
    bool name = false;
    bool category = false;
    bool site = false;
};

struct StateSums {
    Total inclusive = 0;
    Total exclusive = 0;
    /// Of the messages, collectives and transfers in them, if there are any `transfers`.
    Total bytes = 0;
    std::uint64_t calls = 0;
    std::uint64_t transfers = 0;

    void include(const StateSums& other);
};

/// The time in states, by any keys.
class Breakdown {
public:
    struct Row {
        StateSums sums;
        /// Its rank and its thread are 0 unless they are keys.
        Location location;
        /// One that has the row's name, category and site, as far as those are keys.
        ActivityId activity = 0;
        std::uint32_t is_bookkeeping = 0;

        bool operator<(const Row& other) const;
    };

    Breakdown(const Trace& trace, const Filter& filter, BreakdownKeys keys);

    Activities activities;
    /// By location, and then by falling exclusive time.
    RecordSorter<Row> rows;
    bool has_sites = false;
};

}  // namespace muster::trace
