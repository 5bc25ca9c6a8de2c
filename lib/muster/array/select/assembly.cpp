#include <muster/array/select/assembly.hpp>

#include <muster/array/codec/rounding.hpp>
#include <muster/array/conventions/time_axis.hpp>
#include <muster/array/element_text.hpp>
#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fmt/ranges.h>

namespace muster::array {
namespace {

Bytes hole_value(const Choice& choice) {
    const Variable& variable = choice.variable;
    if (choice.filler || !variable.fill.empty()) {
        return choice.filler.value_or(variable.fill);
    }
    return variable.type.is_text() ? Bytes() : parse_element("nan", variable.type).value_or(Bytes());
}

// Writes the cells of a row that are not `known` yet. False at the first known one that differs, which `count` then is.
bool merge_row(const std::uint8_t* from, std::uint8_t* to, std::uint8_t* known, std::size_t& count, std::size_t size) {
    for (std::size_t begin = 0; begin < count;) {
        const bool is_known = known[begin] != 0;
        const void* change = std::memchr(known + begin, is_known ? 0 : 1, count - begin);
        const std::size_t end = change == nullptr ? count : static_cast<const std::uint8_t*>(change) - known;
        if (!is_known) {
            std::memcpy(to + begin * size, from + begin * size, (end - begin) * size);
            std::memset(known + begin, 1, end - begin);
        } else if (std::memcmp(to + begin * size, from + begin * size, (end - begin) * size) != 0) {
            count = (std::mismatch(from + begin * size, from + end * size, to + begin * size).first - from) / size;
            return false;
        }
        begin = end;
    }
    return true;
}

// Only with the options that could be right for what the two chunks are.
std::string disagreement_hint(const Join& join, std::size_t number, const Box& a, const Box& b, const Coords& shape) {
    const Variable& variable = join.variables()[number];
    const std::string_view leaf = bare_name(variable.name).substr(group_prefix(variable.name).size());
    const auto names_it = [&](const Variable& other) {
        return std::ranges::count(split(text_attribute(other.attributes, "coordinates"), " "), leaf) > 0;
    };
    if (variable.axes > 0 && a == b &&
        (std::ranges::count(variable.axis_names, leaf) > 0 || std::ranges::any_of(join.variables(), names_it))) {
        return "it is a coordinate, so the inputs lie on different grids or are pieces that have not been placed";
    }
    if (a != b) {
        return "if the cells are ghosts, --overlap first or last keeps one side's; where the pieces are placed by "
               "options, --ghost trims them";
    }
    if (join.times_of(number) != nullptr) {
        return "if a restart has written this time again, --overlap last keeps that of the later input";
    }
    if (!join.steps().empty() && variable.constant) {
        return "it has no steps; --exclude leaves it out, and --overlap first or last keeps one input's";
    }
    const bool may_be_pieces = variable.axes > 0 && a.shape == shape;
    return fmt::format(
        "if they are different steps, --step-from or --concat tells them apart; {}if they are two versions "
        "of the same cells, --overlap first or last picks one",
        may_be_pieces ? "if they are pieces, --grid places them; " : "");
}

}  // namespace

Assembly::Assembly(const Dataset& dataset, const Choice& choice, JoinedField joined)
    : dataset_(&dataset),
      choice_(&choice),
      joined_(std::move(joined)),
      region_(choice, joined_),
      grain_(joined_.shape.size(), 1) {
    std::vector<Contribution>& contributions = joined_.contributions;
    if (region_.wrapped_axis()) {
        for (Contribution& contribution : std::exchange(contributions, {})) {
            contributions.push_back(contribution);
            contribution.is_past_seam = true;
            contributions.push_back(std::move(contribution));
        }
    }
    const auto get_box = [&](std::size_t i, Box& box) {
        region_.to_output(contributions[i].chunk->box, contributions[i].is_past_seam, box);
    };
    Box box;
    std::size_t kept = 0;
    std::int64_t largest = 0;
    for (std::size_t i = 0; i < contributions.size(); ++i) {
        get_box(i, box);
        // Masked land may be the largest box, but nothing is decoded for it.
        const std::int64_t cells = volume(box.shape);
        if (const std::int64_t weight = contributions[i].chunk->is_made_up ? std::min<std::int64_t>(cells, 1) : cells;
            weight > largest) {
            largest = weight;
            grain_ = contributions[i].chunk->grain;
        }
        if (!box.empty() && kept++ != i) {
            contributions[kept - 1] = std::move(contributions[i]);
        }
    }
    contributions.resize(kept);
    for (std::size_t axis = 0; axis < grain_.size(); ++axis) {
        grain_[axis] = divide_up(grain_[axis], std::abs(region_.stride(axis)));
    }
    wanted_ = region_.window().empty() ? region_.window() : region_.to_source(region_.window());
    partition_ = dataset.join().partitions().get(region_.window(), kept, get_box);
}

std::vector<Box> Assembly::stated_holes() const {
    std::vector<Box> holes;
    for (const Box& stated : joined_.stated_holes) {
        holes.push_back(region_.to_output(stated));
        if (region_.wrapped_axis()) {
            holes.push_back(region_.to_output(stated, true));
        }
    }
    std::erase_if(holes, [](const Box& hole) { return hole.empty(); });
    return holes;
}

std::string Assembly::describe_holes(const std::vector<Box>& holes) const {
    std::int64_t cells = 0;
    for (const Box& hole : holes) {
        cells += volume(hole.shape);
    }
    return fmt::format("{}: {} is missing {} of {} cells, {}{}", dataset_->name(),
                       describe(choice_->variable, joined_.step), cells, volume(region_.window().shape),
                       holes.size() > 1 ? "among them the box " : "the box ",
                       to_text(region_.to_source(holes.front())));
}

void Assembly::refuse_unstated_holes() const {
    if (partition_->holes().empty()) {
        return;
    }
    std::vector<Box> explained = stated_holes();
    explained.insert(explained.end(), partition_->covered().begin(), partition_->covered().end());
    const Partition rest(region_.window(), std::move(explained));
    if (!rest.holes().empty()) {
        const std::string ranks = dataset_->join().missing_ranks(joined_.step);
        throw Error(Fault::conflict, describe_holes(rest.holes()) + (ranks.empty() ? "" : "; " + ranks),
                    dataset_->join().options().fills.empty()
                        ? "a piece may be missing; --partial keeps the holes, and --fill X fills them"
                        : fmt::format("no --fill value fits it: give --fill '{}=X'", choice_->variable.name));
    }
}

void Assembly::expect_more_reads() {
    wanted_ = Box::whole(joined_.shape);
    expects_more_ = true;
}

void Assembly::read(const View& into, TileCache& cache) const {
    read_exact(into, cache);
    if (choice_->rounding) {
        choice_->rounding->apply(into);
    }
}

void Assembly::read_exact(const View& into, TileCache& cache) const {
    std::vector<std::size_t> contributions = partition_->meeting(into.box);
    const std::vector<Box>& boxes = partition_->boxes();
    if (!partition_->holes().empty() && (contributions.empty() || !boxes[contributions.front()].contains(into.box))) {
        fill(into, hole_value(*choice_));
    }
    // Cells that were made up go first and are not compared, so real ones replace them.
    std::erase_if(contributions, [&](std::size_t number) {
        const Contribution& contribution = joined_.contributions[number];
        if (contribution.chunk->is_made_up) {
            read_contribution(contribution, into.part(intersection(boxes[number], into.box)), cache);
        }
        return contribution.chunk->is_made_up;
    });
    const Overlap rule = dataset_->join().options().overlap;
    if (partition_->has_overlaps() && contributions.size() > 1 && rule == Overlap::refuse) {
        read_comparing(contributions, into, cache);
        return;
    }
    if (rule == Overlap::first) {
        std::ranges::reverse(contributions);
    }
    // One view serves for all, since allocating its lists would cost more than reading a small chunk.
    View part = into;
    for (const std::size_t contribution : contributions) {
        for (std::size_t axis = 0; axis < into.box.axes(); ++axis) {
            part.box.origin[axis] = std::max(boxes[contribution].origin[axis], into.box.origin[axis]);
            part.box.shape[axis] = std::min(boxes[contribution].end(axis), into.box.end(axis)) - part.box.origin[axis];
        }
        part.data = into.at(part.box.origin);
        read_contribution(joined_.contributions[contribution], part, cache);
    }
}

void Assembly::read_contribution(const Contribution& contribution, const View& into, TileCache& cache) const {
    if (region_.is_strided()) {
        read_strided(contribution, into, cache);
        return;
    }
    const auto read = [&](const View& cells) {
        contribution.source().read(contribution.address(), cells, {.cache = &cache, .wanted = &wanted_});
    };
    if (region_.keeps_indices()) {
        read(into);
    } else {
        read({into.data, into.element_size, region_.to_source(into.box), into.strides});
    }
}

// Reads, from each of the contribution's grains that has chosen cells, the box that holds them.
void Assembly::read_strided(const Contribution& contribution, const View& into, TileCache& cache) const {
    const Chunk& chunk = *contribution.chunk;
    const std::size_t axes = into.box.axes();
    std::vector<Coords> cuts(axes);
    Box runs = Box::whole(Coords(axes));
    for (std::size_t axis = 0; axis < axes; ++axis) {
        const std::int64_t stride = region_.stride(axis);
        for (std::int64_t index = into.box.origin[axis]; index < into.box.end(axis); ++runs.shape[axis]) {
            cuts[axis].push_back(index);
            const std::int64_t in_grain =
                (region_.source_index(axis, index) - chunk.box.origin[axis]) % chunk.grain[axis];
            index += stride > 0 ? divide_up(chunk.grain[axis] - in_grain, stride) : in_grain / -stride + 1;
        }
        cuts[axis].push_back(into.box.end(axis));
    }
    thread_local Bytes storage;
    Coords run = runs.origin;
    Box box = into.box;
    Coords first(axes);
    do {
        for (std::size_t axis = 0; axis < axes; ++axis) {
            box.origin[axis] = cuts[axis][run[axis]];
            box.shape[axis] = cuts[axis][run[axis] + 1] - box.origin[axis];
            first[axis] = region_.source_index(axis, box.origin[axis]);
        }
        View cells = View::in(storage, into.element_size, region_.to_source(box));
        contribution.source().read(contribution.address(), cells,
                                   {.cache = &cache, .wanted = expects_more_ ? &wanted_ : &cells.box});
        cells.data = cells.at(first);
        cells.box = box;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            cells.strides[axis] *= region_.stride(axis);
        }
        copy(cells, into.part(box));
    } while (advance(run, runs, axes));
}

void Assembly::read_comparing(const std::vector<std::size_t>& contributions, const View& into, TileCache& cache) const {
    thread_local Bytes flags;
    thread_local Bytes storage;
    const View known = View::in(flags, 1, into.box);
    std::ranges::fill(flags, 0);
    const std::size_t outer_axes = std::max<std::size_t>(into.box.axes(), 1) - 1;
    for (const std::size_t contribution : contributions) {
        const View cells =
            View::in(storage, into.element_size, intersection(partition_->boxes()[contribution], into.box));
        read_contribution(joined_.contributions[contribution], cells, cache);
        Coords row = cells.box.origin;
        do {
            std::size_t count = row.empty() ? 1 : cells.box.shape.back();
            if (!merge_row(cells.at(row), into.at(row), known.at(row), count, into.element_size)) {
                if (!row.empty()) {
                    row.back() += static_cast<std::int64_t>(count);
                }
                throw_disagreement(contribution, row, into, cells);
            }
        } while (advance(row, cells.box, outer_axes));
    }
}

void Assembly::throw_disagreement(std::size_t contribution, const Coords& index, const View& earlier,
                                  const View& later) const {
    const Box cell{.origin = index, .shape = Coords(index.size(), 1)};
    const auto value = [&](const View& view) { return to_text(type(), {view.at(index), view.element_size}); };
    const std::string place =
        index.empty() ? "" : fmt::format(" at [{}]", fmt::join(region_.to_source(cell).origin, ", "));
    const std::vector<std::size_t> holders = partition_->meeting(cell);
    const auto is_real = [&](std::size_t number) { return !joined_.contributions[number].chunk->is_made_up; };
    const Contribution& first = joined_.contributions[*std::ranges::find_if(holders, is_real)];
    const Contribution& second = joined_.contributions[contribution];
    throw Error(
        Fault::conflict,
        fmt::format("{} and {} disagree on {}:{} one has {} and the other {}", first.source().name(),
                    second.source().name(), dataset_->join().describe_with_time(choice_->number, joined_.step), place,
                    value(earlier), value(later)),
        disagreement_hint(dataset_->join(), choice_->number, first.chunk->box, second.chunk->box, joined_.shape));
}

bool Assembly::stores_as_output(const Contribution& contribution) const {
    return !choice_->rounding && !region_.is_strided() && contribution.chunk->element_size == type().size &&
           contribution.source().variables()[contribution.holding.variable].fill == choice_->variable.fill;
}

bool Assembly::copy_tile(const Box& box, int level, Bytes& out) const {
    const std::vector<std::size_t> contributions = partition_->meeting(box);
    if (contributions.size() != 1 || !partition_->boxes()[contributions.front()].contains(box)) {
        return false;
    }
    const Contribution& contribution = joined_.contributions[contributions.front()];
    return stores_as_output(contribution) &&
           contribution.source().copy_tile(contribution.address(), region_.to_source(box), level, out);
}

std::optional<Bytes> Assembly::stored_ranges() const {
    if (partition_->has_overlaps() || region_.wrapped_axis() || (choice_->filler && !partition_->holes().empty())) {
        return std::nullopt;
    }
    Bytes all;
    for (const Contribution& contribution : joined_.contributions) {
        const bool usable = stores_as_output(contribution) && wanted_.contains(contribution.chunk->box);
        const std::optional<Bytes> ranges =
            usable ? contribution.source().stored_ranges(contribution.address()) : std::nullopt;
        if (!ranges) {
            return std::nullopt;
        }
        all.append(*ranges);
    }
    return all;
}

std::optional<ValueCounts> Assembly::stored_counts() const {
    ValueCounts all;
    bool has_all = true;
    const auto add = [&](std::int64_t /*position*/, const TileSummary* summary) {
        has_all = has_all && summary != nullptr && summary->counts;
        all += has_all ? *summary->counts : ValueCounts();
    };
    for (const Contribution& contribution : joined_.contributions) {
        const std::int64_t tiles = cell_count(contribution.chunk->box.shape, contribution.chunk->grain);
        if (!contribution.source().scan_summaries(contribution.address(), 0, tiles - 1, add) || !has_all) {
            return std::nullopt;
        }
    }
    return all;
}

}  // namespace muster::array
