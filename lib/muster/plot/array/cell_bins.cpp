#include <muster/plot/array/cell_bins.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/array/copy/tile_values.hpp>
#include <muster/array/numbers.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/wide.hpp>

namespace muster::plot {
namespace {

class BinningSink final : public array::Sink {
public:
    BinningSink(const Plane& plane, Size most)
        : plane_(&plane),
          fills_(fill_values(plane.choice().variable)),
          // An outline needs a few pixels inside it.
          most_chunks_(most.width * std::max(most.height, 4) / 16) {
        result.size = {static_cast<int>(std::min<std::int64_t>(most.width, plane.across().length)),
                       static_cast<int>(std::min<std::int64_t>(most.height, plane.up().length))};
        result.bins.resize(result.size.width * result.size.height);
    }

    [[nodiscard]] Commit begin_field(array::OutputField& field) override {
        return [this, &field] {
            const array::Assembly& assembly = field.assembly;
            if (assembly.region().window() != plane_->assembly().region().window()) {
                throw Error(Fault::usage,
                            fmt::format("{}: '{}' changes its shape between steps", assembly.dataset().name(),
                                        assembly.choice().variable.name),
                            "choose a region that all steps have, or one step");
            }
            for (const array::Box& box : assembly.partition().boxes()) {
                if (++chunk_count_ <= most_chunks_) {
                    const auto [across, up] = parts_of(box, assembly);
                    result.chunks.push_back(
                        {{{across.first, across.first + across.length}, {up.first, up.first + up.length}}});
                }
            }
        };
    }

    [[nodiscard]] Commit prepare(const array::OutputField& field, const array::Chunk& /*chunk*/,
                                 array::OutputTile& output) override {
        const array::View& tile = output.cells();
        Bytes gathered;
        Buffer<double> numbers;
        const ByteView elements = tile.gather(gathered);
        append_numbers(number_type_of(field.assembly.choice().variable), elements, fills_, numbers);
        const auto is_fill = [&, size = tile.element_size](std::size_t cell) {
            return std::ranges::any_of(fills_, [&](const Bytes& fill) {
                return std::ranges::equal(fill, elements.subspan(cell * size, size));
            });
        };
        const auto [across, up] = parts_of(tile.box, field.assembly);
        const std::vector<std::size_t> columns = bins_of(across, plane_->across(), result.size.width);
        const std::vector<std::size_t> rows = bins_of(up, plane_->up(), result.size.height);
        const std::size_t width = columns.back() - columns.front() + 1;
        std::vector<Bin> bins(width * (rows.back() - rows.front() + 1), {.has_cells = true});
        std::size_t cell = 0;
        for (const std::size_t row : rows) {
            for (const std::size_t column : columns) {
                Bin& bin = bins[(row - rows.front()) * width + column - columns.front()];
                if (const double value = numbers[cell]; std::isfinite(value)) {
                    bin.include({.sum = value, .least = value, .most = value, .values = 1});
                } else if (!is_fill(cell)) {
                    ++bin.not_finite;
                }
                ++cell;
            }
        }
        return [this, bins = std::move(bins), width, corner = rows.front() * result.size.width + columns.front()] {
            for (std::size_t bin = 0; bin < bins.size(); ++bin) {
                result.bins[corner + bin / width * result.size.width + bin % width].include(bins[bin]);
            }
        };
    }

    void finish() override {
        if (chunk_count_ > most_chunks_) {
            result.chunks.clear();
        }
    }

    CellBins result;

private:
    [[nodiscard]] std::pair<Direction, Direction> parts_of(const array::Box& box,
                                                           const array::Assembly& assembly) const {
        const array::Step step = assembly.joined().step;
        return {plane_->part(plane_->across(), box, step), plane_->part(plane_->up(), box, step)};
    }

    static std::vector<std::size_t> bins_of(const Direction& part, const Direction& whole, int count) {
        std::vector<std::size_t> bins;
        for (std::int64_t cell = part.first; cell < part.first + part.length; ++cell) {
            bins.push_back(static_cast<std::size_t>(Wide{cell} * count / whole.length));
        }
        return bins;
    }

    const Plane* plane_;
    std::vector<Bytes> fills_;
    std::size_t most_chunks_;
    std::size_t chunk_count_ = 0;
};

}  // namespace

void Bin::include(const Bin& other) {
    sum += other.sum;
    least = std::min(least, other.least);
    most = std::max(most, other.most);
    values += other.values;
    not_finite += other.not_finite;
    has_cells = has_cells || other.has_cells;
}

CellBins bin_cells(const Plane& plane, Size most) {
    BinningSink sink(plane, most);
    copy(plane.assembly().dataset(), plane.selection(), sink);
    return std::move(sink.result);
}

}  // namespace muster::plot
