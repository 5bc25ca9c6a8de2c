#pragma once

// The sink of every format with fixed shapes. It cuts the cells into the plan's chunks; a `Store` is the rest.

#include <muster/array/copy/output_field.hpp>
#include <muster/base/io/output_file.hpp>
#include <muster/formats/array/gridded/plan.hpp>

namespace muster::formats::gridded {

/// Arrays go by their numbers in the plan. Only `padding` and `encode` run in parallel.
class MUSTER_INTERNAL Store {
public:
    Store() = default;
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    virtual ~Store() = default;

    [[nodiscard]] virtual Rules rules() const = 0;
    /// `plan` outlives the store's use.
    virtual void define(const Plan& plan) = 0;
    /// The element for a chunk's cells beyond the array's end. Empty stands for zeros.
    [[nodiscard]] virtual ByteView padding(std::size_t array) const = 0;
    /// `cells` are a whole chunk's, in C order.
    [[nodiscard]] virtual Bytes encode(std::size_t array, ByteView cells) const = 0;
    /// Once for every chunk. `box` is the part of it that lies in the array.
    virtual void write(std::size_t array, const array::Box& box, ByteView encoded) = 0;
    virtual void finish() = 0;
};

[[nodiscard]] std::unique_ptr<array::Sink> create_sink(const OutputFile& output, std::unique_ptr<Store> store);

}  // namespace muster::formats::gridded
