#include <muster/formats/array/netcdf/models.hpp>

#include <muster/array/conventions/meaning.hpp>
#include <muster/array/conventions/unpacking.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/memory/quota.hpp>

namespace muster::formats::netcdf {
namespace {

using array::Box;
using array::View;

struct Point {
    /// In the whole grid.
    double index;
    std::size_t tile;
    std::int64_t position;
};

struct Points {
    Quota quota;
    std::vector<Point> list;
};

// One variable of all the tiles, whose points interleave.
class UnitedElements final : public Elements {
public:
    UnitedElements(std::vector<std::shared_ptr<const Elements>> tiles, std::shared_ptr<const Points> points,
                   std::size_t axis)
        : tiles_(std::move(tiles)), points_(std::move(points)), axis_(axis) {}

    void read(const View& into, const array::ReadAhead& /*ahead*/) const override {
        if (into.box.empty()) {
            return;
        }
        std::vector<Move> moves;
        moves.reserve(into.box.shape[axis_]);
        for (std::int64_t place = into.box.origin[axis_]; place < into.box.end(axis_); ++place) {
            moves.push_back({points_->list[place].tile, points_->list[place].position, place});
        }
        if (!std::ranges::is_sorted(moves)) {
            std::ranges::sort(moves);
        }
        // A tile's points need not be sorted, so those that are wanted may lie anywhere in it.
        constexpr std::size_t good_read = std::size_t{1} << 20U;
        const auto longest = static_cast<std::int64_t>(std::max(good_read, into.size_in_bytes()) /
                                                       (into.size_in_bytes() / moves.size()));
        for (auto first = moves.begin(); first != moves.end();) {
            const auto end = std::find_if(first, moves.end(), [&](const Move& move) {
                return move.tile != first->tile || move.from - first->from >= longest;
            });
            read_stretch({first, end}, into);
            first = end;
        }
    }

private:
    struct Move {
        std::size_t tile;
        std::int64_t from;
        std::int64_t to;
        auto operator<=>(const Move&) const = default;
    };

    // The moves are of one tile, and ascend.
    void read_stretch(std::span<const Move> moves, const View& into) const {
        Box stretch = into.box;
        stretch.origin[axis_] = moves.front().from;
        stretch.shape[axis_] = moves.back().from - moves.front().from + 1;
        Bytes storage;
        const View cells = View::in(storage, into.element_size, stretch);
        tiles_[moves.front().tile]->read(cells, {.wanted = &stretch});
        View from = cells;
        View to = into;
        for (std::size_t first = 0, end = 1; first < moves.size(); first = end++) {
            while (end < moves.size() && moves[end].from == moves[end - 1].from + 1 &&
                   moves[end].to == moves[end - 1].to + 1) {
                ++end;
            }
            from.data = cells.data + (moves[first].from - stretch.origin[axis_]) * cells.strides[axis_];
            to.data = into.data + (moves[first].to - into.box.origin[axis_]) * into.strides[axis_];
            from.box.shape[axis_] = to.box.shape[axis_] = static_cast<std::int64_t>(end - first);
            copy(from, to);
        }
    }

    std::vector<std::shared_ptr<const Elements>> tiles_;
    std::shared_ptr<const Points> points_;
    std::size_t axis_;
};

Part& namesake_in(TileFile& member, const std::string& name, const TileFile& first) {
    const auto found = std::ranges::find(member.file.parts, name, &Part::name);
    if (found == member.file.parts.end()) {
        fail(Fault::conflict, "{}: lacks '{}', which {} has", member.file.name(), name, first.file.name());
    }
    return *found;
}

// A tile without points has one with a negative index, since a dimension of length 0 would be unlimited.
void add_points(const Part& index, std::size_t tile, std::vector<Point>& points) {
    Bytes cells;
    if (!index.box.empty()) {
        index.read(0, View::in(cells, index.variable->type.size, index.box), {.wanted = &index.box});
    }
    Buffer<double> numbers;
    array::append_numbers(index.variable->type, cells, array::fill_values(*index.variable), numbers);
    for (std::size_t position = 0; position < numbers.size(); ++position) {
        if (numbers[position] >= 0) {
            points.push_back({numbers[position], tile, static_cast<std::int64_t>(position)});
        }
    }
}

std::shared_ptr<const Points> sorted_points(const Context& context, TileSet& set, const Span& span) {
    auto points = std::make_shared<Points>(Points{.quota = Quota(context, "points of a compressed dimension", 64)});
    std::uint64_t count = 0;
    for (const TileFile& member : set) {
        const Span* own = member.tile.span_of(span.dimension);
        if (own == nullptr || own->grid != span.grid) {
            fail(Fault::conflict, "{}: does not have '{}' as indices into ({}), as {} does", member.file.name(),
                 span.dimension, span.grid, set.front().file.name());
        }
        points->quota.require(count += own->count);
    }
    std::vector<Point>& list = points->list;
    list.reserve(count);
    for (std::size_t tile = 0; tile < set.size(); ++tile) {
        add_points(namesake_in(set[tile], span.dimension, set.front()), tile, list);
    }
    std::ranges::sort(list, {}, [](const Point& point) { return std::pair(point.index, point.tile); });
    if (const auto twin = std::ranges::adjacent_find(list, {}, &Point::index); twin != list.end()) {
        throw Error(Fault::conflict,
                    fmt::format("{} and {} both have the point {} of '{}'", set[twin[0].tile].file.name(),
                                set[twin[1].tile].file.name(), twin->index, span.dimension),
                    leftovers_hint);
    }
    if (list.empty() && span.count > 0) {
        list.push_back({.index = -1, .tile = 0, .position = 0});
    }
    return points;
}

// The others keep an empty part, so that the dataset still compares their attributes.
void unite_variable(TileSet& set, Part& first, std::size_t axis, const std::shared_ptr<const Points>& points) {
    std::vector<std::shared_ptr<const Elements>> tiles;
    for (TileFile& member : set) {
        Part& own = namesake_in(member, first.name(), set.front());
        const auto records = [](const Part& part) { return part.steps ? std::ssize(*part.steps) : -1; };
        if (own.variable->axis_names != first.variable->axis_names || own.variable->type != first.variable->type ||
            records(own) != records(first)) {
            fail(Fault::conflict, "{}: '{}' has another type, other dimensions or other records than in {}",
                 member.file.name(), first.name(), set.front().file.name());
        }
        // All the points come as the first tile's, so they could not be unpacked in different ways.
        if (other_meaning(*own.variable, *first.variable, true) ||
            valid_range_of(*own.variable) != valid_range_of(*first.variable)) {
            fail(Fault::conflict, "{}: '{}' has other units, packing or missing values than in {}", member.file.name(),
                 first.name(), set.front().file.name());
        }
        tiles.push_back(own.elements);
        own.is_placed = true;
        own.shape[axis] = std::ssize(points->list);
        own.box.shape[axis] = 0;
    }
    first.box = Box::whole(first.shape);
    first.elements = std::make_shared<UnitedElements>(std::move(tiles), points, axis + (first.steps ? 1 : 0));
}

}  // namespace

void unite_points(const Context& context, TileSet& set) {
    for (const Span& span : set.front().tile.spans) {
        const std::shared_ptr<const Points> points = sorted_points(context, set, span);
        for (Part& part : set.front().file.parts) {
            const std::vector<std::string>& axes = part.variable->axis_names;
            const auto found = std::ranges::find(axes, span.dimension);
            if (found == axes.end()) {
                continue;
            }
            if (part.is_placed || std::ranges::count(axes, span.dimension) > 1) {
                fail(Fault::limit, "{}: '{}' has two compressed dimensions, which muster cannot unite",
                     set.front().file.name(), part.name());
            }
            unite_variable(set, part, found - axes.begin(), points);
        }
    }
    for (const TileFile& member : set) {
        for (const Part& part : member.file.parts) {
            const auto is_compressed = [&](const std::string& axis) { return member.tile.span_of(axis) != nullptr; };
            if (!part.is_placed && std::ranges::any_of(part.variable->axis_names, is_compressed)) {
                fail(Fault::conflict, "{}: lacks '{}', which {} has", set.front().file.name(), part.name(),
                     member.file.name());
            }
        }
    }
}

}  // namespace muster::formats::netcdf
