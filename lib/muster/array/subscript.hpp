#pragma once

// What stands between the brackets of "T[0:64, 10, ::2]".

#include <muster/array/dataset.hpp>
#include <muster/array/model.hpp>

#include <optional>

namespace muster::array {

/// "5", "0:8" or "::-1". `what` names the option in the error.
[[nodiscard]] Subscript parse_subscript(std::string_view text, std::string_view what);
/// One for each of the variable's axes, from a list by position or by axis name.
[[nodiscard]] std::vector<Subscript> parse_subscripts(std::string_view text, const Variable& variable,
                                                      const std::string& what);

/// The indices `start`, `start + stride` and so on.
struct MUSTER_INTERNAL IndexRange {
    std::int64_t start = 0;
    std::int64_t count = 0;
    std::int64_t stride = 1;

    /// The first and the end of the positions in the range whose indices lie from `begin` up to `end`.
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> positions_in(std::int64_t begin, std::int64_t end) const;
};

/// Open ends are those of `window`. Nothing if the subscript passes an end of the axis.
[[nodiscard]] std::optional<IndexRange> resolve(const Subscript& subscript, const Coords& shape, const Box& window,
                                                std::size_t axis);
[[nodiscard]] std::string to_text(const Subscript& subscript);
/// As `--step` takes them: "0:100:20,115".
[[nodiscard]] MUSTER_INTERNAL std::string steps_text(const std::vector<Step>& steps);

}  // namespace muster::array
