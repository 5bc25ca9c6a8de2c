#pragma once

#include <muster/array/source.hpp>
#include <muster/formats/array/adios/layout.hpp>
#include <muster/formats/array/adios/readers.hpp>

namespace muster::formats::adios {

/// What becomes of cells that no block covers.
enum class Uncovered : std::uint8_t {
    /// The set is complete, so they have the variable's fill value, or else 0.
    filled,
    /// Other inputs may have them, or the options say what to do.
    left,
};

/// What the sets of one command share.
struct Shared {
    Shared(std::uint64_t memory, Uncovered rule, std::size_t count) : readers(memory), uncovered(rule), sets(count) {}

    Readers readers;
    Uncovered uncovered;
    std::size_t sets;
    std::once_flag noted_ranges;
};

[[nodiscard]] std::unique_ptr<array::Source> open_source(const Context& context, Layout layout,
                                                         std::shared_ptr<Shared> shared);

}  // namespace muster::formats::adios
