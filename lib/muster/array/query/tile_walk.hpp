#pragma once

#include <muster/array/copy/work_limit.hpp>
#include <muster/array/tile_cache.hpp>
#include <muster/base/threads/parallel.hpp>

namespace muster::array {

/// A question about the cells of one field. Boxes are in the output's coordinates.
class FieldQuestion {
public:
    /// Tiles that overlap may show it a cell twice.
    explicit FieldQuestion(std::shared_ptr<const Assembly> assembly) : assembly_(std::move(assembly)) {}
    FieldQuestion(const FieldQuestion&) = delete;
    FieldQuestion& operator=(const FieldQuestion&) = delete;
    virtual ~FieldQuestion() = default;

    [[nodiscard]] const Assembly& assembly() const { return *assembly_; }

    /// Whether a tile with this summary could bear on the answer. Neither this nor `take` runs beside a commit.
    [[nodiscard]] virtual bool is_affected_by(const TileSummary& summary) const = 0;
    /// For such a tile, if all its cells count. True if the summary tells enough.
    [[nodiscard]] virtual bool take(const TileSummary& /*summary*/) { return false; }
    /// Whether the box still bears on it, after the commits so far. On any thread.
    [[nodiscard]] virtual bool needs(const Box& /*box*/) const { return true; }
    /// On any thread. `elements` are the box's, in C order.
    [[nodiscard]] virtual Commit look(const Box& box, ByteView elements) = 0;

protected:
    std::shared_ptr<const Assembly> assembly_;
};

/// Reads for questions what the tiles' summaries leave open, or all cells where there are none. It queues the work, to
/// do it on all threads; but at first only a little, so that an early answer comes soon. Commits are made in order.
class TileWalk {
public:
    /// What `look` returns takes at most `result_size` bytes.
    TileWalk(const Context& context, std::uint64_t result_size);

    /// Throws if the field is past the `WorkLimit`.
    void add(const std::shared_ptr<FieldQuestion>& question);
    void add_call(Commit call);
    /// Does all that has been added.
    void flush();

private:
    using Question = std::shared_ptr<FieldQuestion>;

    void add_apart(const Question& question);
    void add_overlapping(const Question& question);
    /// In units of whole grains.
    void add_all_of(const Question& question, const Box& box, const Coords& grain);
    void add_box(const Question& question, const Box& box);
    void end_task(const Question& question);
    [[nodiscard]] Commit read(FieldQuestion& question, const Box& box);
    void add_task(Task task);

    const Context* context_;
    std::uint64_t result_size_;
    std::uint64_t largest_unit_;
    TileCache cache_;
    WorkLimit work_limit_;
    /// Small boxes share a task.
    std::vector<Box> boxes_;
    std::uint64_t boxes_size_ = 0;
    std::vector<Task> tasks_;
    std::size_t most_tasks_ = 4;
    std::uint64_t queued_size_ = 0;
    std::uint64_t largest_task_ = 0;
    /// Of the fields that the queue keeps alive.
    std::size_t queued_chunks_ = 0;
};

}  // namespace muster::array
