#pragma once

#include "stream.hpp"

#include <muster/trace/query/search.hpp>

namespace muster::python {

/// Texts by an id, as a dictionary in which each stands once.
struct Coding {
    explicit Coding(const std::vector<std::string>& by_id);

    /// An empty text is null.
    void add(Column& column, std::size_t id) const { codes[id] < 0 ? column.add_null() : column.add(codes[id]); }

    std::shared_ptr<const Column> dictionary;
    std::vector<std::int32_t> codes;
};

/// A trace, and its texts in valid UTF-8. Threads go by their places among the locations.
struct CodedTrace {
    trace::Trace trace;
    Coding names;
    Coding categories;
    Coding communicators;
    Coding threads;
};

struct RowChoice {
    trace::Filter filter;
    std::uint64_t least_duration = 0;
    /// Empty: those that `cat` prints.
    std::vector<std::string> columns;
};

/// The rows of `cat`, `cat --states` and `cat --messages`. Each throws for a column that it lacks.
[[nodiscard]] Table events_of(const std::shared_ptr<const CodedTrace>& source, const RowChoice& choice);
[[nodiscard]] Table states_of(const std::shared_ptr<const CodedTrace>& source, const RowChoice& choice);
[[nodiscard]] Table messages_of(const std::shared_ptr<const CodedTrace>& source, const RowChoice& choice);

}  // namespace muster::python
