#include <muster/formats/array/placing/process_grid.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::formats {
namespace {

using array::Coords;
using Set = std::vector<Piece*>;

// The two neighbours whose names' numbers jump the most, if that is more than others do.
std::string gap_in_names(std::span<const std::string> set) {
    const auto jump = [&](std::size_t at) -> std::int64_t {
        const std::string& a = set[at - 1];
        const std::string& b = set[at];
        const auto differs = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
        constexpr const char* digits = "0123456789";
        const std::size_t begin = a.substr(0, differs).find_last_not_of(digits) + 1;
        const auto number = [&](const std::string& name) {
            return to_integer(name.substr(begin, name.find_first_not_of(digits, begin) - begin)).value_or(0);
        };
        return number(b) - number(a);
    };
    for (std::size_t at = 1; at < set.size(); ++at) {
        if (jump(at) > 1) {
            return fmt::format("; one may be missing between {} and {}", set[at - 1], set[at]);
        }
    }
    return {};
}

std::vector<Set> sets_of(std::span<Piece* const> pieces, const Placing& placing, const array::JoinOptions& join) {
    const std::int64_t blocks = array::volume(placing.grid);
    std::map<array::Step, Set> by_step;
    for (std::int64_t i = 0; Piece * piece : pieces) {
        const array::Step run = join.concat ? i++ / blocks : 0;
        by_step[join.step_pattern.empty() ? run : array::step_in_name(piece->file->name(), join.step_pattern)]
            .push_back(piece);
    }
    std::vector<Set> sets;
    for (auto& [step, set] : by_step) {
        std::vector<std::string> names;
        std::ranges::transform(set, std::back_inserter(names), [](const Piece* piece) { return piece->file->name(); });
        require_full_grid(names, placing);
        sets.push_back(std::move(set));
    }
    return sets;
}

class Grid {
public:
    explicit Grid(const Placing& placing)
        : placing_(&placing),
          blocks_(placing.shown(placing.grid)),
          shape_(placing.shown(placing.shape.value_or(Coords()))) {
        if (placing.shape && shape_.size() != blocks_.size()) {
            fail(Fault::usage, "--grid has {} axes, and --shape has {}", blocks_.size(), shape_.size());
        }
    }

    void place(const Set& set) const {
        std::vector<Coords> blocks;
        for (std::int64_t rank = 0; Piece * piece : set) {
            if (piece->count && piece->count->size() != blocks_.size()) {
                fail(Fault::conflict, "{}: has {} axes, and --grid has {}", piece->file->name(), piece->count->size(),
                     blocks_.size());
            }
            blocks.push_back(block_of(*placing_, rank));
            piece->identity = {.rank = rank++, .writers = std::ssize(set)};
        }
        std::vector<Coords> cuts;
        Coords shape;
        for (std::size_t axis = 0; axis < blocks_.size(); ++axis) {
            cuts.push_back(cuts_along(axis, set, blocks));
            shape.push_back(cuts.back().back());
        }
        if (placing_->shape && shape != shape_) {
            fail(Fault::conflict, "{}: the pieces of its grid add up to {}, and --shape is {}",
                 set.front()->file->name(), array::to_text(placing_->shown(shape)), array::to_text(*placing_->shape));
        }
        for (std::size_t rank = 0; rank < set.size(); ++rank) {
            Piece& piece = *set[rank];
            piece.shape = shape;
            piece.offset = piece.count = blocks[rank];
            for (std::size_t axis = 0; axis < shape.size(); ++axis) {
                (*piece.offset)[axis] = cuts[axis][blocks[rank][axis]];
                (*piece.count)[axis] = cuts[axis][blocks[rank][axis] + 1] - (*piece.offset)[axis];
            }
        }
    }

private:
    // Where each block starts, and then the end.
    [[nodiscard]] Coords cuts_along(std::size_t axis, const Set& set, const std::vector<Coords>& blocks) const {
        std::vector<const Piece*> witnesses(blocks_[axis]);
        for (std::size_t rank = 0; rank < set.size(); ++rank) {
            const Piece*& witness = witnesses[blocks[rank][axis]];
            const Piece& piece = *set[rank];
            if (piece.count && witness != nullptr && (*piece.count)[axis] != (*witness->count)[axis]) {
                throw Error(
                    Fault::conflict,
                    fmt::format("{}: its shape {} does not fit beside the shape {} of {} on axis {} of the grid",
                                piece.file->name(), array::to_text(*piece.count), array::to_text(*witness->count),
                                witness->file->name(), axis),
                    "check --grid, --grid-order and the order of the inputs");
            }
            witness = piece.count ? &piece : witness;
        }
        Coords cuts{0};
        for (std::int64_t block = 0; const Piece* witness : witnesses) {
            if (witness == nullptr && !placing_->shape) {
                fail(Fault::usage, "{}: does not state its extent, so --grid needs --shape", set.front()->file->name());
            }
            // As numpy.array_split cuts: the first blocks take the remainder.
            const std::int64_t length =
                witness != nullptr ? (*witness->count)[axis]
                                   : shape_[axis] / blocks_[axis] + (block < shape_[axis] % blocks_[axis] ? 1 : 0);
            cuts.push_back(cuts.back() + length);
            if (cuts.back() > array::max_array_size) {
                fail(Fault::limit, "{}: its grid is past the limit of an array's size", set.front()->file->name());
            }
            ++block;
        }
        return cuts;
    }

    const Placing* placing_;
    Coords blocks_;
    Coords shape_;
};

}  // namespace

Coords block_of(const Placing& placing, std::int64_t rank) {
    const Coords blocks = placing.shown(placing.grid);
    const bool last_is_fastest = placing.grid_order.value_or(placing.order) == placing.order;
    Coords block(blocks.size());
    for (std::size_t i = 0; i < block.size(); ++i) {
        const std::size_t axis = last_is_fastest ? block.size() - 1 - i : i;
        block[axis] = rank % blocks[axis];
        rank /= blocks[axis];
    }
    return block;
}

void require_full_grid(std::span<const std::string> names, const Placing& placing) {
    const std::int64_t blocks = array::volume(placing.grid);
    const std::int64_t count = std::ssize(names);
    if (count == blocks) {
        return;
    }
    const char* hint = "they fill no whole number of grids: check --grid, and look for missing or stray files";
    if (count < blocks) {
        hint =
            "the others cannot be placed without the missing ones, except by --manifest; if files of other names "
            "hold the same variable, give --name";
    } else if (count % blocks == 0) {
        hint =
            "if they are several steps, give --step-from, or --concat with the files in order of step and then "
            "rank; if they are several variables, merge each by itself";
    }
    throw Error(
        Fault::conflict,
        fmt::format("--grid {} needs {} pieces, and there are {}, from {} to {}{}", array::to_text(placing.grid),
                    blocks, count, names.front(), names.back(), count < blocks ? gap_in_names(names) : ""),
        hint);
}

void place_on_grid(std::span<Piece* const> pieces, const Placing& placing, const array::JoinOptions& join) {
    const Grid grid(placing);
    for (const Set& set : sets_of(pieces, placing, join)) {
        grid.place(set);
    }
}

}  // namespace muster::formats
