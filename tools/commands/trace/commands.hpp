#pragma once

#include <cli/command.hpp>

#include <vector>

namespace muster::cli {

extern const Command trace_ls;
extern const Command trace_merge;
extern const Command trace_cat;
extern const Command trace_extract;
extern const Command trace_find;
extern const Command trace_shift;
extern const Command trace_sync;
extern const Command trace_stats;
extern const Command trace_waits;
extern const Command trace_stuck;
extern const Command trace_diff;
extern const Command trace_plot;
extern const Command trace_report;
extern const Command trace_record;

[[nodiscard]] inline std::vector<Command> trace_commands() {
    return {trace_ls,    trace_merge, trace_cat,   trace_extract, trace_find, trace_shift,  trace_sync,
            trace_stats, trace_waits, trace_stuck, trace_diff,    trace_plot, trace_report, trace_record};
}

}  // namespace muster::cli
