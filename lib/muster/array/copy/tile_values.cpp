#include <muster/array/copy/tile_values.hpp>

#include <muster/array/codec/value_range.hpp>

namespace muster::array {

Bytes range_without(const std::vector<Bytes>& fills, const ElementType& type, ByteView elements) {
    if (fills.size() < 2) {
        return value_range(type, elements, fills.empty() ? ByteView() : ByteView(fills.front()));
    }
    Bytes rest;
    for (std::size_t at = 0; at < elements.size(); at += type.size) {
        const ByteView element = elements.subspan(at, type.size);
        if (std::ranges::none_of(fills, [&](const Bytes& fill) { return std::ranges::equal(fill, element); })) {
            rest.append(element);
        }
    }
    return value_range(type, rest, {});
}

Bytes presence(const Assembly& assembly, const Box& box) {
    const Partition& partition = assembly.partition();
    Bytes flags;
    if (!partition.holes().empty() && !assembly.choice().filler) {
        const View view = View::in(flags, 1, box);
        std::ranges::fill(flags, 0);
        for (const std::size_t contribution : partition.meeting(box)) {
            fill(view.part(intersection(partition.boxes()[contribution], box)), bytes_of(true));
        }
    }
    return flags;
}

}  // namespace muster::array
