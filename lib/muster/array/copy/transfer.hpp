#pragma once

#include <muster/array/copy/schedule.hpp>
#include <muster/array/copy/work_limit.hpp>
#include <muster/array/tile_cache.hpp>

#include <span>

namespace muster::array {

/// Moves fields' cells to a sink, on all threads and within the memory budget. Work is queued, so that many small
/// fields run side by side; the sink sees everything in the order in which it was added.
class MUSTER_INTERNAL Transfer {
public:
    /// Progress is reported as a share of `total_weight`. Without a schedule, this process does all.
    Transfer(const Context& context, Sink& sink, double total_weight, const Needs& needs = {},
             Schedule* schedule = nullptr);

    /// Throws if the field is past the `WorkLimit`.
    void add_field(const std::shared_ptr<const OutputField>& field, double weight);
    /// The same, but it returns false.
    [[nodiscard]] bool try_adding(const std::shared_ptr<const OutputField>& field, double weight);
    void add_call(Commit call);
    /// Does all that has been added.
    void flush();

private:
    using FieldPointer = std::shared_ptr<const OutputField>;
    struct Queued {
        Task task;
        /// Under a schedule: it moves no cells on this process.
        bool is_empty = false;
    };

    void add_chunk(const FieldPointer& field, const Chunk& chunk, double weight_of_cell);
    void add_slab(const OutputField& field, const Chunk& chunk, const Box& slab, double weight_of_cell);
    void add_task(Task task, std::uint64_t size);
    [[nodiscard]] std::vector<Commit> move_unit(const OutputField& field, const Chunk& chunk, const Box& unit);
    [[nodiscard]] Task take(std::span<Queued>& rest);
    [[nodiscard]] Commit in_turn(std::vector<Commit> commits, double weight);

    const Context* context_;
    Sink* sink_;
    bool in_order_;
    Schedule* schedule_;
    TileCache cache_;
    Claim slab_claim_;
    WorkLimit work_limit_;
    double total_weight_;
    double done_weight_ = 0;
    std::vector<Queued> tasks_;
    std::uint64_t queued_work_ = 0;
    std::uint64_t largest_task_ = 0;
    std::size_t queued_boxes_ = 0;
    Bytes slab_;
};

/// `Assembly::read` on all threads.
MUSTER_INTERNAL void read_in_parallel(const Context& context, const Assembly& assembly, const View& into,
                                      TileCache& cache);

}  // namespace muster::array
