#pragma once

#include <muster/array/query/condition.hpp>
#include <muster/array/tile_summary.hpp>
#include <muster/array/variable.hpp>

namespace muster::array {

/// Whether its elements are numbers on this machine.
[[nodiscard]] bool is_searchable(const ElementType& type);
/// What a search compares of an element: its value, or a complex one's magnitude.
[[nodiscard]] long double searched_number(const ElementType& type, ByteView element);

/// A condition on the cells of one variable. A cell that holds a fill value is missing, even if that is a NaN, and
/// meets nothing else. Safe on several threads at once.
class CellFilter {
public:
    /// The condition's `extreme` plays no part.
    CellFilter(const Variable& variable, const Condition& condition);

    /// False if no cell of the type can match.
    [[nodiscard]] bool can_match() const { return takes_nans_ || takes_missing_ || !intervals_.empty(); }
    /// False if no cell of a tile with this summary can.
    [[nodiscard]] bool can_match(const TileSummary& summary) const;
    /// Visits the positions of the elements that match, until `visit` returns false.
    void for_each_match(ByteView elements, const std::function<bool(std::size_t)>& visit) const;

    [[nodiscard]] bool is_missing(ByteView element) const;
    [[nodiscard]] const std::vector<Bytes>& fills() const { return fills_; }

private:
    /// Both ends belong to it.
    struct Interval {
        long double low;
        long double high;
    };

    void add_intervals(const Condition::Comparison& comparison);
    [[nodiscard]] bool matches(ByteView element) const;
    [[nodiscard]] bool may_have(const TileSummary& summary, const Interval& interval) const;
    [[nodiscard]] bool may_have_missing(const TileSummary& summary) const;
    template <class Number>
    [[nodiscard]] bool may_have_match(ByteView block) const;

    ElementType type_;
    /// The variable's own, which summaries count and leave out of their ranges. May be empty.
    Bytes own_fill_;
    std::vector<Bytes> fills_;
    bool takes_nans_;
    bool takes_missing_;
    std::vector<Interval> intervals_;
};

}  // namespace muster::array
