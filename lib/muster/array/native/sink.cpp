#include <muster/array/native/sink.hpp>

#include <muster/array/codec/tile_codec.hpp>
#include <muster/array/conventions/error_bound.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/native/origin_writer.hpp>
#include <muster/base/fail.hpp>

namespace muster::array {
namespace {

class NativeSink final : public Sink {
public:
    NativeSink(std::unique_ptr<FrameOutlet> outlet, int level)
        : owned_(std::move(outlet)), outlet_(owned_.get()), level_(level) {}
    NativeSink(FrameOutlet& outlet, int level) : outlet_(&outlet), level_(level) {}

    [[nodiscard]] Needs begin(const Delivery& delivery) override {
        const Dataset& dataset = delivery.dataset;
        const Selection& selection = delivery.selection;
        std::set<std::size_t> seen;
        for (const Choice& choice : selection.choices) {
            if (!seen.insert(choice.number).second) {
                throw Error(Fault::usage, fmt::format("'{}' is selected twice", choice.variable.name),
                            "extract each region to a file of its own; 'merge' can join them");
            }
            const auto strided = [](const Subscript& subscript) { return subscript.stride.value_or(1) != 1; };
            if (std::ranges::any_of(choice.subscripts, strided)) {
                dataset.context().note(
                    fmt::format("'{}': an axis with a stride is numbered anew, from 0", choice.variable.name));
            }
        }
        if (!frames_) {
            frames_.emplace(*outlet_, delivery.identity, delivery.attributes(), level_);
        }
        // A rank's own file is where its cells come from.
        keeps_origins_ = delivery.identity.rank == no_rank;
        origins_.forget_sources();
        numbers_.clear();
        lattices_.clear();
        for (const Choice& choice : selection.choices) {
            numbers_.push_back(number_in_file(dataset, choice));
            lattices_.push_back(lattice_of(choice.variable));
        }
        return {};
    }

    [[nodiscard]] Commit begin_field(OutputField& field) override {
        return [this, &field] {
            const Region& region = field.assembly.region();
            std::vector<Chunk> chunks = field.chunks;
            const std::uint32_t origins =
                keeps_origins_ && !chunks.empty() ? origins_.number_for(field.assembly, *frames_) : 0;
            std::ranges::for_each(chunks, [origins](Chunk& chunk) { chunk.origins = origins; });
            frames_->announce({.variable = numbers_[field.choice],
                               .step = field.assembly.joined().step,
                               .field = {.shape = region.shape(),
                                         .window = region.window(),
                                         .holes = field.holes,
                                         .chunks = std::move(chunks)}});
        };
    }

    [[nodiscard]] Commit prepare(const OutputField& field, const Chunk& chunk, OutputTile& tile) override {
        Bytes payload = address_of(field, chunk, tile.box());
        if (tile.is_read() || !field.assembly.copy_tile(tile.box(), level_, payload)) {
            put_tile(payload, field.assembly.type(), field.assembly.choice().variable.fill, tile.cells(), level_,
                     lattices_[field.choice]);
        }
        return
            [this, frame = FrameWriter::seal_tile(std::move(payload))]() mutable { outlet_->append(std::move(frame)); };
    }

    void end_step(Step step) override { frames_->commit(step); }
    void finish() override {
        if (owned_) {
            owned_->finish();
        }
    }

private:
    [[nodiscard]] std::size_t number_in_file(const Dataset& dataset, const Choice& choice) {
        const auto [known, is_new] = defined_.try_emplace(std::string(bare_name(choice.variable.name)), defined_.size(),
                                                          ErrorBound::of(choice.variable));
        const auto& [number, bound] = known->second;
        if (is_new) {
            Variable variable = choice.variable;
            variable.local = owned_ ? variable.local : dataset.variables()[choice.number].local;
            frames_->define(variable);
        } else if (!bound.covers(ErrorBound::of(choice.variable))) {
            throw Error(Fault::conflict,
                        fmt::format("{}: '{}' has a larger error than the output has recorded for it", dataset.name(),
                                    choice.variable.name),
                        "merge the dumps when they are finished");
        }
        return number;
    }

    [[nodiscard]] Bytes address_of(const OutputField& field, const Chunk& chunk, const Box& tile) const {
        return encode_tile_address({.variable = numbers_[field.choice],
                                    .step = field.assembly.joined().step,
                                    .chunk = chunk.number,
                                    .tile = cell_position(chunk.box, chunk.grain, tile.origin)});
    }

    /// Null if the outlet goes on after this selection.
    std::unique_ptr<FrameOutlet> owned_;
    FrameOutlet* outlet_;
    /// The number of each variable, and the bound that was recorded with it.
    std::map<std::string, std::pair<std::size_t, ErrorBound>> defined_;
    /// In the file, by choice.
    std::vector<std::size_t> numbers_;
    std::vector<Lattice> lattices_;
    int level_;
    std::optional<FrameWriter> frames_;
    bool keeps_origins_ = false;
    OriginWriter origins_;
};

}  // namespace

std::unique_ptr<Sink> create_native(const Context& context, OutputFile& output) {
    return create_native_for(context, std::make_unique<FileOutlet>(context, output));
}

std::unique_ptr<Sink> create_native_by_steps(const Context& context, FrameOutlet& outlet) {
    return std::make_unique<NativeSink>(outlet, context.level);
}

std::unique_ptr<Sink> create_native_for(const Context& context, std::unique_ptr<FrameOutlet> outlet) {
    return std::make_unique<NativeSink>(std::move(outlet), context.level);
}

}  // namespace muster::array
