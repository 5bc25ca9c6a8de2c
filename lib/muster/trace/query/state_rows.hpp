#pragma once

#include <muster/base/memory/store.hpp>
#include <muster/trace/query/search.hpp>

#include <deque>

namespace muster::trace {

/// A queue of rows whose ends come later, within the budget: the earliest go to a `Store` when there are too many.
class StateRows {
public:
    explicit StateRows(const Context& context) : claim_(context), records_(context), attributes_(context) {}

    /// Rows are numbered from 1.
    [[nodiscard]] std::uint64_t next_number() const { return first_recent_ + recent_.size(); }
    [[nodiscard]] bool empty() const { return first_ == next_number(); }
    /// Whether that row has been taken, or never was.
    [[nodiscard]] bool has_gone(std::uint64_t number) const { return number < first_; }

    void push(StateRow row);
    void settle(std::uint64_t number, std::optional<Time> end);
    /// Takes the rows before the first that is not settled, or else all. False once `visit` has had enough.
    [[nodiscard]] bool take(bool all, const std::function<bool(const StateRow&)>& visit);

private:
    struct Entry {
        StateRow row;
        bool is_settled = false;
    };
    struct End {
        Time time = 0;
        bool is_known = false;
        bool is_settled = false;
    };
    struct Record {
        End end;
        Time start = 0;
        Location location;
        std::size_t depth = 0;
        NameId name = 0;
        Store::Place attributes;
    };

    void spill();
    [[nodiscard]] bool take_stored(bool all, const std::function<bool(const StateRow&)>& visit);

    Claim claim_;
    std::uint64_t bytes_ = 0;
    /// The numbers of the first row that is left, of the first in `records_`, and of the first in `recent_`.
    std::uint64_t first_ = 1;
    std::uint64_t first_record_ = 1;
    std::uint64_t first_recent_ = 1;
    Store records_;
    Store attributes_;
    std::deque<Entry> recent_;
};

}  // namespace muster::trace
