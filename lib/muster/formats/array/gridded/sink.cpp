#include <muster/formats/array/gridded/sink.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/memory/block_store.hpp>

#include <atomic>
#include <mutex>

namespace muster::formats::gridded {
namespace {

using array::Box;
using array::Choice;
using array::Coords;
using array::View;

// A chunk that several tiles fill. The thread that brings its last cells encodes it, and the last commit writes it, so
// the file does not depend on which thread was first.
struct SharedChunk {
    Bytes bytes;
    std::atomic<std::int64_t> cells_to_copy;
    std::int64_t cells_to_commit = 0;
};

// The same for chunks that were asked to span steps. Those of all cells wait at once, so they may have to go to a file.
struct SharedBlock {
    BlockStore::Block room;
    std::atomic<std::int64_t> steps_to_copy;
    std::int64_t steps_to_commit = 0;
    Commit write_chunks;
};

Commit one_after_the_other(std::vector<Commit> commits) {
    return [commits = std::move(commits)] {
        for (const Commit& commit : commits) {
            commit();
        }
    };
}

// The shape of the cells that are put into the array together.
const Coords& unit_of(const Array& array) { return array.block.empty() ? array.chunk : array.block; }

void add_axis(View& view, std::int64_t origin, std::int64_t length, std::int64_t stride) {
    view.box.origin.push_back(origin);
    view.box.shape.push_back(length);
    view.strides.push_back(stride);
}

class GriddedSink final : public array::Sink {
public:
    GriddedSink(const OutputFile& output, std::unique_ptr<Store> store)
        : options_{.rules = store->rules(), .output = output.name()}, store_(std::move(store)) {
        if (!output.temporary().empty()) {
            options_.file_name = leaf_of(output.name().substr(0, output.name().find_last_not_of('/') + 1));
        }
    }

    [[nodiscard]] array::Needs begin(const array::Delivery& delivery) override {
        dataset_ = &delivery.dataset;
        selection_ = &delivery.selection;
        options_.identity = delivery.identity;
        options_.attributes = &delivery.attributes();
        options_.layout = delivery.layout;
        blocks_ = std::make_unique<BlockStore>(dataset_->context());
        plan_ = make_plan(*dataset_, *selection_, options_);
        written_.assign(plan_.arrays.size(), 0);
        for (std::size_t number = 0; number < plan_.arrays.size(); ++number) {
            if (!plan_.arrays[number].missing_steps.empty()) {
                padded_.push_back(number);
            }
        }
        store_->define(plan_);
        return {.holes = array::Needs::Holes::filled, .cuts_chunks = true};
    }

    [[nodiscard]] Commit begin_field(array::OutputField& field) override {
        array::Chunk& chunk = field.chunks.front();
        if (const Slot* slot = slot_of(field); slot != nullptr && !chunk.box.empty()) {
            chunk.grain = chunk.box.shape;
            auto length = unit_of(plan_.arrays[slot->array]).rbegin();
            for (std::size_t axis = chunk.grain.size(); axis-- > 0;) {
                if (keeps_axis(field.assembly.choice(), axis)) {
                    chunk.grain[axis] = std::min(chunk.grain[axis], *length++);
                }
            }
        }
        return {};
    }

    [[nodiscard]] Commit prepare(const array::OutputField& field, const array::Chunk& /*chunk*/,
                                 array::OutputTile& output) override {
        const View& tile = output.cells();
        const Slot* slot = slot_of(field);
        return slot == nullptr ? Commit() : put(slot->array, in_array(field, *slot, tile));
    }

    void end_step(array::Step step) override {
        for (const std::size_t number : padded_) {
            if (std::ranges::binary_search(plan_.arrays[number].missing_steps, step)) {
                write_fill(number, step);
            }
        }
    }

    void finish() override {
        for (std::size_t choice = 0; choice < plan_.slots.size(); ++choice) {
            if (selection_->choices[choice].variable.local) {
                write_counts(selection_->choices[choice], plan_.slots[choice]);
            }
        }
        for (std::size_t i = 0; i < written_.size(); ++i) {
            const Array& array = plan_.arrays[i];
            if (array.is_step_coordinate) {
                put(i, View::dense(plan_.arrays[i].steps.data(), sizeof(array::Step), Box::whole(array.shape)))();
            }
            if (std::int32_t zero = 0; array.is_container) {
                put(i, View::dense(&zero, sizeof zero, {}))();
            }
            if (written_[i] != array::volume(array.shape)) {
                fail(Fault::conflict, "{}: '{}' got {} of its {} cells", options_.output, array.path, written_[i],
                     array::volume(array.shape));
            }
        }
        store_->finish();
    }

private:
    [[nodiscard]] const Slot* slot_of(const array::OutputField& field) const {
        const std::vector<Slot>& slots = plan_.slots[field.choice];
        const std::vector<array::Step>& steps = field.assembly.choice().steps;
        return slots.empty() ? nullptr
                             : &slots[std::ranges::lower_bound(steps, field.assembly.joined().step) - steps.begin()];
    }

    // The same cells, with the axes and coordinates that they have in the output.
    [[nodiscard]] View in_array(const array::OutputField& field, const Slot& slot, const View& tile) const {
        const Choice& choice = field.assembly.choice();
        const Box& window = field.assembly.region().window();
        View view{.data = tile.data, .element_size = tile.element_size};
        if (!plan_.arrays[slot.array].steps.empty()) {
            add_axis(view, slot.index, 1, 0);
        }
        const std::size_t first = view.box.axes();
        if (choice.variable.local && window.axes() == 0) {
            add_axis(view, 0, 1, 0);
        }
        for (std::size_t axis = 0; axis < window.axes(); ++axis) {
            if (keeps_axis(choice, axis)) {
                add_axis(view, tile.box.origin[axis] - window.origin[axis], tile.box.shape[axis], tile.strides[axis]);
            }
        }
        if (choice.variable.local) {
            const std::int64_t row = window.axes() == 0 ? 1 : array::volume(window.shape) / window.shape.front();
            view.box.origin[first] += wrapping_subtract(field.cells_before, slot.cells_before) / row;
        }
        return view;
    }

    Commit put(std::size_t number, const View& cells) {
        const Array& array = plan_.arrays[number];
        std::vector<Commit> commits;
        array::for_each_cell(Box::whole(array.shape), unit_of(array), cells.box, [&](const Box& box, std::int64_t at) {
            const View part = cells.part(intersection(box, cells.box));
            if (!array.block.empty()) {
                commits.push_back(put_step_of_block(number, box, at, part));
            } else {
                commits.push_back(part.box == box ? put_whole(number, part) : put_part(number, box, at, part));
            }
        });
        return one_after_the_other(std::move(commits));
    }

    // `cells` are all that the block has at one step.
    Commit put_step_of_block(std::size_t number, const Box& box, std::int64_t position, const View& cells) {
        const Array& array = plan_.arrays[number];
        std::unique_lock lock(mutex_);
        std::shared_ptr<SharedBlock>& entry = unfinished_blocks_[{number, position}];
        if (!entry) {
            auto fresh = std::make_shared<SharedBlock>();
            fresh->room = blocks_->allocate(array::volume(box.shape) * array.type.size);
            fresh->steps_to_copy = fresh->steps_to_commit = box.shape.front();
            entry = std::move(fresh);
        }
        const std::shared_ptr<SharedBlock> block = entry;
        lock.unlock();
        thread_local Bytes layer;
        copy(cells, View::in(layer, array.type.size, cells.box));
        blocks_->write(block->room, (cells.box.origin.front() - box.origin.front()) * layer.size(), layer);
        if (block->steps_to_copy.fetch_sub(1) == 1) {
            Bytes bytes = blocks_->take(block->room);
            const View all = View::dense(bytes.data(), array.type.size, box);
            std::vector<Commit> commits;
            array::for_each_cell(box, array.chunk, box, [&](const Box& chunk, std::int64_t /*position*/) {
                commits.push_back(put_whole(number, all.part(chunk)));
            });
            block->write_chunks = one_after_the_other(std::move(commits));
            lock.lock();
            unfinished_blocks_.erase({number, position});
        }
        return [block] {
            if (--block->steps_to_commit == 0) {
                block->write_chunks();
            }
        };
    }

    void write_fill(std::size_t number, array::Step step) {
        const Array& array = plan_.arrays[number];
        Box layer = Box::whole(array.shape);
        layer.origin.front() = std::ranges::lower_bound(array.steps, step) - array.steps.begin();
        layer.shape.front() = 1;
        Bytes storage;
        array::for_each_cell(Box::whole(array.shape), unit_of(array), layer,
                             [&](const Box& box, std::int64_t /*position*/) {
                                 const View cells = View::in(storage, array.type.size, intersection(box, layer));
                                 fill(cells, array.fill);
                                 put(number, cells)();
                             });
    }

    [[nodiscard]] View make_room(Bytes& storage, std::size_t number, const Box& box) const {
        const Array& array = plan_.arrays[number];
        View room = View::in(storage, array.type.size, {box.origin, array.chunk});
        if (box.shape != array.chunk) {
            fill(room, store_->padding(number));
        }
        return room;
    }

    Commit put_whole(std::size_t number, const View& cells) {
        const Array& array = plan_.arrays[number];
        thread_local Bytes storage;
        const bool is_ready = cells.box.shape == array.chunk && cells.element_size == array.type.size;
        if (!is_ready) {
            copy(cells, make_room(storage, number, cells.box).part(cells.box));
        }
        Bytes encoded = store_->encode(number, is_ready ? cells.gather(storage) : ByteView(storage));
        return [this, number, box = cells.box, encoded = std::move(encoded)] { write(number, box, encoded); };
    }

    Commit put_part(std::size_t number, const Box& box, std::int64_t position, const View& cells) {
        const Array& array = plan_.arrays[number];
        const std::int64_t count = array::volume(cells.box.shape);
        std::unique_lock lock(mutex_);
        std::shared_ptr<SharedChunk>& entry = unfinished_[{number, position}];
        if (!entry) {
            auto fresh = std::make_shared<SharedChunk>();
            static_cast<void>(make_room(fresh->bytes, number, box));
            fresh->cells_to_copy = fresh->cells_to_commit = array::volume(box.shape);
            entry = std::move(fresh);
        }
        const std::shared_ptr<SharedChunk> chunk = entry;
        lock.unlock();
        copy(cells, View::dense(chunk->bytes.data(), array.type.size, {box.origin, array.chunk}).part(cells.box));
        if (chunk->cells_to_copy.fetch_sub(count) == count) {
            chunk->bytes = store_->encode(number, chunk->bytes);
            lock.lock();
            unfinished_.erase({number, position});
        }
        return [this, number, box, chunk, count] {
            chunk->cells_to_commit -= count;
            if (chunk->cells_to_commit == 0) {
                write(number, box, chunk->bytes);
            }
        };
    }

    void write(std::size_t number, const Box& box, ByteView encoded) {
        store_->write(number, box, encoded);
        written_[number] += array::volume(box.shape);
    }

    // Surveyed again, since a number for every rank at every step may not fit in memory.
    void write_counts(const Choice& choice, const std::vector<Slot>& slots) {
        for (std::size_t i = 0; i < slots.size(); ++i) {
            const std::size_t number = slots[i].array + 1;
            const Array& array = plan_.arrays[number];
            std::vector<std::int64_t> counts = counts_of(choice, join_fields(*dataset_, choice, choice.steps[i]));
            counts.resize(array.shape.back());
            Box row = Box::whole(array.shape);
            if (!array.steps.empty()) {
                row.origin.front() = slots[i].index;
                row.shape.front() = 1;
            }
            put(number, View::dense(counts.data(), sizeof(std::int64_t), row))();
        }
    }

    PlanOptions options_;
    const array::Dataset* dataset_ = nullptr;
    const array::Selection* selection_ = nullptr;
    Plan plan_;
    std::unique_ptr<Store> store_;
    std::vector<std::int64_t> written_;
    std::mutex mutex_;
    std::map<std::pair<std::size_t, std::int64_t>, std::shared_ptr<SharedChunk>> unfinished_;
    std::unique_ptr<BlockStore> blocks_;
    std::map<std::pair<std::size_t, std::int64_t>, std::shared_ptr<SharedBlock>> unfinished_blocks_;
    /// The arrays that have missing steps.
    std::vector<std::size_t> padded_;
};

}  // namespace

std::unique_ptr<array::Sink> create_sink(const OutputFile& output, std::unique_ptr<Store> store) {
    return std::make_unique<GriddedSink>(output, std::move(store));
}

}  // namespace muster::formats::gridded
