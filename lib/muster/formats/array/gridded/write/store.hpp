#pragma once

#include <muster/array/sink.hpp>
#include <muster/base/io/output_file.hpp>
#include <muster/formats/array/gridded/plan.hpp>

namespace muster::formats::gridded {

/// Where a store writes.
struct Site {
    /// Null on the processes that help the root, which alone has opened the output.
    OutputFile* output = nullptr;
    /// Both as the root's `OutputFile` has them.
    std::string name;
    std::string temporary;

    [[nodiscard]] static Site of(OutputFile& output) { return {&output, output.name(), output.temporary()}; }
};

/// What differs between the formats with fixed shapes. Arrays go by their numbers in the plan. Only `padding` and
/// `encode` run in parallel.
///
/// Where several processes fill one output, each has a store, and all encode. The root's is defined and finished; the
/// others `follow` and `hand_over` instead.
class MUSTER_INTERNAL Store {
public:
    Store() = default;
    Store(const Store&) = delete;
    Store& operator=(const Store&) = delete;
    virtual ~Store() = default;

    [[nodiscard]] virtual Rules rules() const = 0;
    /// Comes before `define` or `follow`.
    virtual void expect(const array::Delivery& /*delivery*/) {}
    /// `plan` outlives the store's use.
    virtual void define(const Plan& plan) = 0;
    /// The element for a chunk's cells beyond the array's end. Empty stands for zeros.
    [[nodiscard]] virtual ByteView padding(std::size_t array) const = 0;
    /// `cells` are a whole chunk's, in C order.
    [[nodiscard]] virtual Bytes encode(std::size_t array, ByteView cells) const = 0;
    /// Whether an input's shuffled and deflated chunk of numbers can stand for what `encode` gives.
    [[nodiscard]] virtual bool takes_deflated_chunks() const { return false; }
    /// Once for every chunk. `box` is the part of it that lies in the array.
    virtual void write(std::size_t array, const array::Box& box, ByteView encoded) = 0;
    virtual void finish() = 0;

    /// What `define` has found out that the others need for encoding.
    [[nodiscard]] virtual Bytes settings() const { return {}; }
    virtual void follow(const Plan& plan, ByteView settings) = 0;
    /// The shape of each array's shards: files that any one process may write, whose chunks are a run in C order.
    /// Empty if only the root can write.
    [[nodiscard]] virtual std::vector<array::Coords> shards() const { return {}; }
    /// Makes this process's shards durable. The result is for the root's `take_over`, which precedes `finish`.
    [[nodiscard]] virtual Bytes hand_over() { return {}; }
    virtual void take_over(ByteView /*report*/) {}
};

}  // namespace muster::formats::gridded
