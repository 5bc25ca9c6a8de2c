#include <muster/formats/array/gridded/write/sink.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/memory/block_store.hpp>
#include <muster/formats/array/gridded/write/copied_chunks.hpp>
#include <muster/formats/array/gridded/write/sharing.hpp>
#include <muster/formats/array/gridded/write/slots.hpp>

#include <atomic>
#include <mutex>

namespace muster::formats::gridded {
namespace {

using array::Box;
using array::Choice;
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

class GriddedSink final : public array::Sink {
public:
    /// `sharing` is null if this process does it all.
    GriddedSink(const Site& site, std::unique_ptr<Store> store, Sharing* sharing)
        : options_{.rules = store->rules(), .output = site.name}, store_(std::move(store)), sharing_(sharing) {
        if (!site.temporary.empty()) {
            options_.file_name = leaf_of(site.name.substr(0, site.name.find_last_not_of('/') + 1));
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
        has_input_chunks_ = store_->takes_deflated_chunks() ? adopt_input_chunks(delivery, plan_)
                                                            : std::vector<bool>(plan_.arrays.size());
        written_.assign(plan_.arrays.size(), 0);
        padded_ = padded_arrays(plan_);
        store_->expect(delivery);
        if (sharing_ != nullptr) {
            sharing_->define(delivery, plan_);
        } else {
            store_->define(plan_);
        }
        return {.holes = array::Needs::Holes::filled, .cuts_chunks = true};
    }

    [[nodiscard]] Commit begin_field(array::OutputField& field) override {
        array::Chunk& chunk = field.chunks.front();
        if (const Slot* slot = slot_of(plan_, field); slot != nullptr && !chunk.box.empty()) {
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
        const Slot* slot = slot_of(plan_, field);
        if (slot != nullptr && has_input_chunks_[slot->array]) {
            if (Commit copied = put_copy(field, *slot, output.box())) {
                return copied;
            }
        }
        const View& tile = output.cells();
        return slot == nullptr ? Commit() : put(slot->array, in_array(plan_, field, *slot, tile));
    }

    void end_step(array::Step step) override {
        if (sharing_ != nullptr) {
            sharing_->deal_fills(step);
        }
        for (const std::size_t number : padded_) {
            if (const std::optional<Box> layer = missing_layer(plan_.arrays[number], step)) {
                write_fill(number, *layer);
            }
        }
    }

    void finish() override {
        for (std::size_t choice = 0; choice < plan_.slots.size(); ++choice) {
            if (selection_->choices[choice].variable.local) {
                write_counts(selection_->choices[choice], plan_.slots[choice]);
            }
        }
        for (std::size_t i = 0; i < plan_.arrays.size(); ++i) {
            if (Array& array = plan_.arrays[i]; array.is_step_coordinate) {
                write_cells(i, View::dense(array.steps.data(), sizeof(array::Step), Box::whole(array.shape)));
            }
            if (std::int32_t zero = 0; plan_.arrays[i].is_container) {
                write_cells(i, View::dense(&zero, sizeof zero, {}));
            }
        }
        if (sharing_ != nullptr && !sharing_->gather(written_)) {
            return;
        }
        for (std::size_t i = 0; i < written_.size(); ++i) {
            if (const Array& array = plan_.arrays[i]; written_[i] != array::volume(array.shape)) {
                fail(Fault::conflict, "{}: '{}' got {} of its {} cells", options_.output, array.path, written_[i],
                     array::volume(array.shape));
            }
        }
        store_->finish();
    }

private:
    // Passes over the chunks that other processes encode.
    Commit put(std::size_t number, const View& cells) {
        const Array& array = plan_.arrays[number];
        const Box whole = Box::whole(array.shape);
        std::vector<Commit> commits;
        const auto put_unit = [&](const Box& box) {
            const View part = cells.part(intersection(box, cells.box));
            const std::int64_t at = array::cell_position(whole, array.chunk, box.origin);
            if (!array.block.empty()) {
                commits.push_back(put_step_of_block(number, box, at, part));
            } else {
                commits.push_back(part.box == box ? put_whole(number, part) : put_part(number, box, at, part));
            }
        };
        array::for_each_cell(whole, unit_of(array), cells.box, [&](const Box& box, std::int64_t /*position*/) {
            sharing_ != nullptr ? sharing_->for_each_own(number, box, put_unit) : put_unit(box);
        });
        return one_after_the_other(std::move(commits));
    }

    // Null if the chunk has to be encoded. It spans no steps, so it is ours since its task is.
    Commit put_copy(const array::OutputField& field, const Slot& slot, const Box& tile) {
        const std::size_t number = slot.array;
        std::optional<Bytes> stored = copy_chunk(field.assembly, tile, plan_.arrays[number], store_->padding(number));
        if (!stored) {
            return {};
        }
        const Box box = in_array(plan_, field, slot, {.box = tile, .strides = array::Coords(tile.axes())}).box;
        return [this, number, box, stored = std::move(*stored)] { write(number, box, stored); };
    }

    // For cells that come from no field.
    void write_cells(std::size_t number, const View& cells) {
        if (sharing_ == nullptr || sharing_->deal(number, cells.box)) {
            put(number, cells)();
        }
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

    void write_fill(std::size_t number, const Box& layer) {
        const Array& array = plan_.arrays[number];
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
        sharing_ != nullptr ? sharing_->write(number, box, encoded) : store_->write(number, box, encoded);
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
            write_cells(number, View::dense(counts.data(), sizeof(std::int64_t), row));
        }
    }

    PlanOptions options_;
    const array::Dataset* dataset_ = nullptr;
    const array::Selection* selection_ = nullptr;
    Plan plan_;
    std::vector<bool> has_input_chunks_;
    std::unique_ptr<Store> store_;
    Sharing* sharing_;
    std::vector<std::int64_t> written_;
    std::mutex mutex_;
    std::map<std::pair<std::size_t, std::int64_t>, std::shared_ptr<SharedChunk>> unfinished_;
    std::unique_ptr<BlockStore> blocks_;
    std::map<std::pair<std::size_t, std::int64_t>, std::shared_ptr<SharedBlock>> unfinished_blocks_;
    std::vector<std::size_t> padded_;
};

}  // namespace

std::unique_ptr<array::Sink> create_sink(const Site& site, std::unique_ptr<Store> store) {
    return std::make_unique<GriddedSink>(site, std::move(store), nullptr);
}

void copy_together(const array::Delivery& delivery, const Site& site, std::unique_ptr<Store> store, Relay& relay) {
    Sharing sharing(relay, *store);
    GriddedSink sink(site, std::move(store), &sharing);
    array::copy_shared(delivery, sink, &sharing);
}

}  // namespace muster::formats::gridded
