#include <muster/array/reduce/plain_values.hpp>

#include <muster/array/copy/tile_values.hpp>
#include <muster/array/numbers.hpp>

#include <cmath>

namespace muster::array {

Assembly plan_field(const Dataset& dataset, const Choice& choice, Step step) {
    return {dataset, choice, std::move(join_fields(dataset, choice, step).front())};
}

void append_meanings(const Variable& variable, ByteView elements, Buffer<double>& out) {
    const std::size_t first = out.size();
    append_numbers(number_type_of(variable), elements, fill_values(variable), out);
    if (const Packing packing = Packing::of(variable); !packing.changes_nothing()) {
        for (double& number : std::span(out).subspan(first)) {
            number = number * packing.scale + packing.offset;
        }
    }
}

void for_each_meaning(const Assembly& assembly, const std::function<void(double)>& visit) {
    constexpr std::int64_t cells_at_once = 1 << 14;
    const Box& window = assembly.region().window();
    TileCache cache(assembly.dataset().context());
    Bytes elements;
    Buffer<double> numbers;
    for_each_cell(window, slab_shape(window.shape, cells_at_once), window, [&](const Box& slab, std::int64_t) {
        assembly.read(View::in(elements, assembly.type().size, slab), cache);
        numbers.clear();
        append_meanings(assembly.choice().variable, elements, numbers);
        const Bytes present = presence(assembly, slab);
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            if (!std::isnan(numbers[i]) && (present.empty() || present[i] != 0)) {
                visit(numbers[i]);
            }
        }
    });
}

}  // namespace muster::array
