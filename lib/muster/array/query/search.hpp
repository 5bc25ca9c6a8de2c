#pragma once

#include <muster/array/query/condition.hpp>
#include <muster/array/select/assembly.hpp>

namespace muster::array {

/// Gets a cell's choice and field, its index in the output's coordinates, and its value. One call at a time.
using MatchVisitor = std::function<void(std::size_t choice, const Assembly&, const Coords& index, ByteView element)>;

/// Visits the first `count` cells that meet `condition`: by step, then in the order of the choices, then by index.
/// For an extreme, each choice has its own, and so many cells of it. Returns how many there were.
/// Choices that hold no numbers are passed over, or are an error if they were named.
MUSTER_INTERNAL std::uint64_t search(const Dataset& dataset, const Selection& selection, const Condition& condition,
                                     std::uint64_t count, const MatchVisitor& visit);

}  // namespace muster::array
