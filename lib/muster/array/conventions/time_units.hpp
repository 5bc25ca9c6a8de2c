#pragma once

// A time is a number, a unit, an origin and a calendar.

#include <muster/array/conventions/dates.hpp>
#include <muster/array/numbers.hpp>

namespace muster::array {

/// Whether they read "UNIT since ORIGIN".
[[nodiscard]] MUSTER_INTERNAL bool is_time_units(std::string_view units);

/// What times are counted from. Only those with equal ones can be compared.
struct Epoch {
    /// Nothing if the times are no dates.
    std::optional<Calendar> calendar;
    /// Empty for dates, and for plain lengths of time such as "seconds". Otherwise units that no calendar explains,
    /// such as months of uneven length; each of those counts as a second.
    std::string text;

    /// Plain lengths of time may begin anew in each run.
    [[nodiscard]] bool has_origin() const { return calendar || !text.empty(); }
    bool operator==(const Epoch&) const = default;
};

/// How a variable's elements stand for instants.
class TimeUnits {
public:
    /// Nothing unless `described` has units of time. It is `variable` itself, or the coordinate whose bounds that is.
    [[nodiscard]] static std::optional<TimeUnits> of(const Variable& variable, const Variable& described);
    [[nodiscard]] static std::optional<TimeUnits> of(const Variable& variable) { return of(variable, variable); }

    [[nodiscard]] const Epoch& epoch() const { return epoch_; }
    /// Whether equal elements are equal instants in both.
    [[nodiscard]] bool stores_as(const TimeUnits& other) const;

    /// Nothing for a missing value. A float is taken for the roundest time that it could have been rounded from.
    [[nodiscard]] std::optional<Instant> instant_of(ByteView element) const;
    /// The element that reads back as exactly this instant, if there is one.
    [[nodiscard]] std::optional<Bytes> element_for(Instant instant) const;
    /// What the instant is in these units, to the nearest double.
    [[nodiscard]] double number_for(Instant instant) const { return static_cast<double>(exact_number_for(instant)); }
    [[nodiscard]] bool is_missing(ByteView element) const;
    /// A date, or else a number.
    [[nodiscard]] std::string text(Instant instant) const;

private:
    [[nodiscard]] long double exact_number_for(Instant instant) const;

    Epoch epoch_;
    Instant unit_ = one_second;
    Instant origin_ = 0;
    ElementType type_;
    Packing packing_;
    std::vector<Bytes> fills_;
};

}  // namespace muster::array
