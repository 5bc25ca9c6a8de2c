#include <muster/array/live/step_builder.hpp>

#include <muster/array/codec/tile_codec.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/tile_cache.hpp>
#include <muster/base/fail.hpp>
#include <muster/container/section.hpp>

namespace muster::array {
namespace {

using Batch = StepBuilder::Batch;

std::shared_ptr<const Bytes> tile_in(const Batch& batch, const TileAddress& address) {
    const auto found = batch.tiles.find({address.variable, address.chunk, address.tile});
    return found == batch.tiles.end() ? nullptr : found->second();
}

ByteView body_of(const Bytes& payload) {
    ByteReader reader(payload);
    static_cast<void>(decode_tile_address(reader));
    return reader.bytes(reader.remaining());
}

class StepSource final : public Source {
public:
    StepSource(std::string name, Contents contents, std::shared_ptr<const Batch> batch, StepBuilder::Fetch fetch)
        : name_(std::move(name)), contents_(std::move(contents)), batch_(std::move(batch)), fetch_(std::move(fetch)) {
        contents_.variables.resize(batch_->variables);
        if (batch_->step != no_step) {
            contents_.steps = {batch_->step};
        }
    }

    [[nodiscard]] const std::string& name() const override { return name_; }
    [[nodiscard]] const Contents& contents() const override { return contents_; }
    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const override {
        return batch_of(variable).fields.contains(variable) ? std::vector{batch_of(variable).step}
                                                            : std::vector<Step>();
    }
    [[nodiscard]] Field field(std::size_t variable, Step /*step*/) const override {
        return batch_of(variable).fields.at(variable);
    }

    void read(const ChunkAddress& address, const View& into, const ReadAhead& ahead) const override {
        const Chunk& chunk = *address.chunk;
        const Chunk* const lasting = &batch_of(address.variable).fields.at(address.variable).chunks.at(chunk.number);
        for_each_cell(chunk.box, chunk.grain, into.box, [&](const Box& tile, std::int64_t position) {
            const auto decode = [&](ByteSpan to) {
                decode_at(name_, 0, [&] { decode_tile(body_of(*payload_of(address, tile)), to); });
            };
            const std::int64_t wanted = volume(intersection(tile, *ahead.wanted).shape);
            read_tile({{lasting, position}, tile, chunk.element_size, wanted, decode},
                      into.part(intersection(tile, into.box)), ahead.cache);
        });
    }

    [[nodiscard]] bool copy_tile(const ChunkAddress& address, const Box& box, int level, Bytes& out) const override {
        bool is_a_tile = false;
        for_each_cell(address.chunk->box, address.chunk->grain, box,
                      [&](const Box& tile, std::int64_t) { is_a_tile = tile == box; });
        const std::shared_ptr<const Bytes> payload = is_a_tile ? payload_of(address, box) : nullptr;
        if (ByteReader body(payload ? body_of(*payload) : ByteView());
            !payload || get_tile_summary(body).level != level) {
            return false;
        }
        out.append(body_of(*payload));
        return true;
    }

private:
    [[nodiscard]] const Batch& batch_of(std::size_t variable) const {
        return contents_.variables[variable].constant ? *batch_->constants : *batch_;
    }

    [[nodiscard]] std::shared_ptr<const Bytes> payload_of(const ChunkAddress& chunk, const Box& tile) const {
        const Batch& batch = batch_of(chunk.variable);
        const TileAddress address{chunk.variable, chunk.step, chunk.chunk->number,
                                  cell_position(chunk.chunk->box, chunk.chunk->grain, tile.origin)};
        if (std::shared_ptr<const Bytes> payload = tile_in(batch, address)) {
            return payload;
        }
        if (!fetch_) {
            fail(Fault::damaged, "{}: a tile of {} is missing", name_,
                 describe(contents_.variables[chunk.variable], chunk.step));
        }
        return fetch_(address, contents_.variables[chunk.variable], batch.fields.at(chunk.variable), tile);
    }

    std::string name_;
    Contents contents_;
    std::shared_ptr<const Batch> batch_;
    StepBuilder::Fetch fetch_;
};

}  // namespace

void StepBuilder::add(container::FrameType type, ByteView payload, TileKeeper keeper) {
    if (type == tile_frame || type == small_tile_frame) {
        ByteReader reader(payload);
        const TileAddress address = decode_tile_address(reader);
        open_batch(address.step).tiles[{address.variable, address.chunk, address.tile}] = std::move(keeper);
        return;
    }
    const Bytes record = container::unpack(payload);
    ByteReader reader(record);
    if (type == file_frame) {
        decode_file(reader, contents_);
    } else if (type == variable_frame) {
        contents_.variables.push_back(decode_variable(reader));
    } else if (type == directory_frame) {
        add_directory(decode_directory(reader, contents_.variables));
    } else {
        commit(get_step(reader));
    }
}

StepBuilder::Batch& StepBuilder::open_batch(Step step) {
    if (step == no_step) {
        return *(open_constants_ ? open_constants_ : open_constants_ = std::make_shared<Batch>(*constants_));
    }
    if (const Step open = std::exchange(open_step_.step, step); open != no_step && open != step) {
        malformed("step {} has no commit", open);
    }
    return open_step_;
}

void StepBuilder::add_directory(Directory directory) {
    Field& part = directory.field;
    Field& whole =
        open_batch(directory.step).fields.try_emplace(directory.variable, Field{part.shape, part.window}).first->second;
    if ((!contents_.variables[directory.variable].local &&
         (part.shape != whole.shape || part.window != whole.window)) ||
        (!part.chunks.empty() && part.chunks.front().number != std::ssize(whole.chunks))) {
        malformed("the directories of {} disagree", describe(contents_.variables[directory.variable], directory.step));
    }
    std::ranges::move(part.holes, std::back_inserter(whole.holes));
    std::ranges::move(part.chunks, std::back_inserter(whole.chunks));
}

void StepBuilder::commit(Step step) {
    if (open_constants_) {
        constants_ = std::exchange(open_constants_, {});
    }
    if (step == no_step) {
        return;
    }
    if (const Step last = std::exchange(last_step_, step); step <= last) {
        malformed("step {} follows step {}", step, last);
    }
    open_batch(step).variables = contents_.variables.size();
    open_step_.constants = constants_;
    whole_.push_back(std::make_shared<Batch>(std::exchange(open_step_, {})));
}

Step StepBuilder::first_step() const { return whole_.front()->step; }

std::unique_ptr<Source> StepBuilder::source(bool with_step) const {
    return std::make_unique<StepSource>(
        name_, contents_,
        with_step ? whole_.front()
                  : std::make_shared<Batch>(Batch{.variables = contents_.variables.size(), .constants = constants_}),
        fetch_);
}

std::shared_ptr<const Bytes> StepBuilder::find_tile(const TileAddress& address) const {
    return tile_in(address.step == no_step || whole_.empty() ? *constants_ : *whole_.front(), address);
}

}  // namespace muster::array
