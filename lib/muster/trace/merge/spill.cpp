#include <muster/trace/merge/spill.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/checksum.hpp>
#include <muster/trace/codec/block_decoder.hpp>
#include <muster/trace/codec/block_encoder.hpp>

#include <algorithm>

namespace muster::trace {

class Spill::Writer : public Sink {
public:
    Writer(Spill& spill, Stored& stored) : spill_(&spill), stored_(&stored) {}

    Commit prepare(SlicePointer slice) override {
        auto blocks = std::make_shared<std::vector<Block>>();
        for (const Slice& part : split_for_blocks(*slice)) {
            blocks->push_back(spill_->keep(part));
        }
        if (blocks->empty()) {
            blocks->push_back(spill_->keep(*slice));
        }
        const Extent extent{.events = slice->events.size(), .first = slice->first_time(), .last = slice->last_time()};
        return [this, blocks, extent, bytes = slice->size_in_bytes()] {
            std::ranges::move(*blocks, std::back_inserter(stored_->blocks));
            stored_->extent.include(extent);
            stored_->largest_slice = std::max(stored_->largest_slice, bytes);
        };
    }
    void finish() override {}

private:
    Spill* spill_;
    Stored* stored_;
};

class Spill::Reader : public Stream {
public:
    Reader(std::shared_ptr<const Spill> spill, std::shared_ptr<const Stored> stored, Time first, Time last)
        : spill_(std::move(spill)), stored_(std::move(stored)), blocks_(stored_->blocks) {
        // A block ends no later than the next one starts.
        const auto begin = std::ranges::lower_bound(blocks_, first, {}, &Block::base);
        blocks_ = {begin == blocks_.begin() ? begin : begin - 1,
                   std::ranges::upper_bound(begin, blocks_.end(), last, {}, &Block::base)};
    }

    SliceTask next() override {
        if (blocks_.empty()) {
            return nullptr;
        }
        const Block* block = blocks_.data();
        blocks_ = blocks_.subspan(1);
        return [spill = spill_, stored = stored_, block] { return spill->fetch(*block); };
    }
    [[nodiscard]] std::size_t slice_bytes() const override { return stored_->largest_slice; }

private:
    std::shared_ptr<const Spill> spill_;
    std::shared_ptr<const Stored> stored_;
    std::span<const Block> blocks_;
};

std::shared_ptr<const Spill::Stored> Spill::store(const Context& context, Stream& stream) {
    auto stored = std::make_shared<Stored>();
    Writer writer(*this, *stored);
    pump(context, stream, writer);
    return stored;
}

Lane Spill::lane(std::shared_ptr<const Stored> stored, const Window& window) {
    Lane lane{.first = stored->extent.first, .last = stored->extent.last, .memory = stored->largest_slice};
    lane.open = [self = shared_from_this(), stored = std::move(stored),
                 first = window.with_open_states ? earliest_time : window.first,
                 last = window.last](std::size_t) { return std::make_unique<Reader>(self, stored, first, last); };
    return lane;
}

Spill::Block Spill::keep(const Slice& slice) {
    const EncodedBlock encoded = encode_block(slice, 1);
    return {.base = encoded.base,
            .place = store_.append(encoded.payload),
            .checksum = container::checksum(encoded.payload)};
}

SlicePointer Spill::fetch(const Block& block) const {
    const Bytes payload = store_.read(block.place);
    if (container::checksum(payload) != block.checksum) {
        fail(Fault::io, "a temporary file does not read back as it was written");
    }
    return decode_block(payload, block.base, {});
}

}  // namespace muster::trace
