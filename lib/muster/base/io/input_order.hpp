#pragma once

// A shell sorts r10 before r2. That order is mended only where nobody can have meant it.

#include <muster/base/io/input_list.hpp>

#include <optional>

namespace muster {

[[nodiscard]] bool differ_only_in_numbers(std::string_view a, std::string_view b);

/// Whether the names differ in one whole number only, and come as a shell sorts them rather than by that number.
[[nodiscard]] bool needs_natural_order(std::span<const std::string> names);

/// Puts each run of such names in natural order.
void sort_globbed_names(std::vector<std::string>& names);

/// The number in a name such as "rank3", "Rank_03" or "rank-3".
[[nodiscard]] std::optional<std::int64_t> rank_in_name(std::string_view name);

/// For an operation whose result depends on the order of `inputs`: a note, if that order may not be the one meant.
void note_order(const Context& context, std::span<const Input> inputs);

}  // namespace muster
