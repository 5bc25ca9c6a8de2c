#pragma once

// What `cat` and `find` print.

#include <muster/trace/query/search.hpp>
#include <muster/trace/text/event_printer.hpp>

#include <variant>

namespace muster::trace {

struct Question {
    enum class RowKind : std::uint8_t { events, states, messages };
    /// Every row in the filter's window.
    struct All {};
    /// The states that are open, or the messages that are under way.
    struct At {
        Time time;
    };

    Filter filter;
    RowKind rows = RowKind::events;
    /// For states.
    std::uint64_t least_duration = 0;
    std::variant<All, At, Search> place;
};

/// Prints the rows that answer `question`, and says whether there were any. Only events can be printed from a trace
/// without a summary. The caller commits the output.
MUSTER_INTERNAL bool print_answer(const Trace& trace, const Question& question, OutputFile& output,
                                  PrintOptions options);

}  // namespace muster::trace
