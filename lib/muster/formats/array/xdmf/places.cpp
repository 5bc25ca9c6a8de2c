#include <muster/formats/array/xdmf/places.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/bytes.hpp>

namespace muster::formats::xdmf {
namespace {

constexpr std::int64_t points_in_a_chunk = 1U << 15U;

class RulerReader {
public:
    RulerReader(const array::Delivery& delivery, const Ruler& ruler)
        : ruler_(ruler), values_(ruler.coordinate ? numbers_of(delivery, *ruler.coordinate) : Buffer<double>()) {}

    [[nodiscard]] double at(std::int64_t index) const {
        return ruler_.coordinate ? values_[index] : ruler_.first + ruler_.distance * static_cast<double>(index);
    }

private:
    Ruler ruler_;
    Buffer<double> values_;
};

// A chunk's cells within the dataset are the start of it, and `append` gives them.
void write_chunks(const gridded::Plan& datasets, std::size_t number, gridded::Store& file,
                  const std::function<void(const array::Box&, Bytes&)>& append) {
    const gridded::Array& dataset = datasets.arrays[number];
    const array::Box whole = array::Box::whole(dataset.shape);
    array::for_each_cell(whole, dataset.chunk, whole, [&](const array::Box& box, std::int64_t /*position*/) {
        Bytes cells;
        append(box, cells);
        for (std::int64_t i = array::volume(box.shape); i < array::volume(dataset.chunk); ++i) {
            put(cells, 0.0);
        }
        file.write(number, box, file.encode(number, cells));
    });
}

}  // namespace

Places::Places(const Scene& scene, Datasets& datasets) {
    for (const Grid& grid : scene.grids) {
        if (grid.curved) {
            array::Coords shape = grid.shape();
            array::Coords chunk = array::slab_shape(std::vector(shape.end() - 2, shape.end()), points_in_a_chunk);
            chunk.insert(chunk.begin(), shape.size() - 2, 1);
            shape.push_back(3);
            chunk.push_back(3);
            points_[grid] = datasets.add_places(shape, chunk);
            continue;
        }
        for (const Ruler& ruler : grid.axes) {
            if (!grid.is_cubic() && !rulers_.contains(ruler)) {
                rulers_[ruler] = datasets.add_places({ruler.length}, {std::min(ruler.length, points_in_a_chunk)});
            }
        }
    }
}

void Places::write(const array::Delivery& delivery, const gridded::Plan& datasets, gridded::Store& file) const {
    for (const auto& [ruler, number] : rulers_) {
        const RulerReader reader(delivery, ruler);
        write_chunks(datasets, number, file, [&](const array::Box& box, Bytes& cells) {
            for (std::int64_t i = box.origin[0]; i < box.end(0); ++i) {
                put(cells, reader.at(i));
            }
        });
    }
    for (const auto& [grid, number] : points_) {
        const Buffer<double> x = numbers_of(delivery, grid.curved->first);
        const Buffer<double> y = numbers_of(delivery, grid.curved->second);
        const std::size_t rows = grid.axes.size() - 2;
        const RulerReader z(delivery, rows == 0 ? Ruler{.distance = 0} : grid.axes[0]);
        const std::int64_t width = grid.axes.back().length;
        write_chunks(datasets, number, file, [&](const array::Box& box, Bytes& cells) {
            const std::int64_t first = box.origin[rows] * width + box.origin[rows + 1];
            for (std::int64_t i = first; i < first + box.shape[rows] * box.shape[rows + 1]; ++i) {
                put(cells, std::array{x[i], y[i], z.at(box.origin[0])});
            }
        });
    }
}

}  // namespace muster::formats::xdmf
