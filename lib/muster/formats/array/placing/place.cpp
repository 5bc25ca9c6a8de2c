#include <muster/formats/array/placing/place.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array/placing/process_grid.hpp>

namespace muster::formats {
namespace {

using array::Coords;

// A Fortran writer's axes are shown reversed. NumPy calls an array with one long axis C-ordered whatever it was, so
// the set decides and not each file.
void reverse_fortran_axes(std::span<Piece> pieces) {
    const auto is_plainly_c = [](const Piece& piece) {
        return piece.stated_shape &&
               std::ranges::count_if(*piece.stated_shape, [](auto length) { return length > 1; }) > 1;
    };
    if (std::ranges::none_of(pieces, &Piece::transposed) && std::ranges::any_of(pieces, is_plainly_c)) {
        return;
    }
    for (Piece& piece : pieces) {
        if (piece.stated_shape) {
            piece.stated_shape = array::reversed(*piece.stated_shape);
            piece.transposed = !piece.transposed;
        }
    }
}

Coords ghosts_of(const Piece& piece, const Placing& placing, std::size_t axes) {
    if (placing.ghost.size() <= 1) {
        Coords all(axes, placing.ghost.empty() ? 0 : placing.ghost.front());
        return all;
    }
    if (placing.ghost.size() != axes) {
        fail(Fault::usage, "{}: has {} axes, and --ghost has {}", piece.file->name(), axes, placing.ghost.size());
    }
    return placing.shown(placing.ghost);
}

void take_stated_count(Piece& piece, const Placing& placing) {
    Coords count = *piece.stated_shape;
    const Coords ghost = ghosts_of(piece, placing, count.size());
    for (std::size_t axis = 0; axis < count.size(); ++axis) {
        count[axis] -= 2 * ghost[axis];
        if (count[axis] < 0) {
            fail(Fault::conflict, "{}: its shape {} has no room for {} ghost cells on both sides", piece.file->name(),
                 array::to_text(*piece.stated_shape), ghost[axis]);
        }
    }
    if (piece.count && piece.count != count) {
        fail(Fault::conflict, "{}: has the shape {}{}, and its count is given as {}", piece.file->name(),
             array::to_text(placing.shown(count)), placing.ghost.empty() ? "" : " without ghost cells",
             array::to_text(placing.shown(*piece.count)));
    }
    piece.count = std::move(count);
}

std::string stem_of(const Piece& piece) {
    const std::string& path = piece.file->name();
    const std::string file = path.substr(path.rfind('/') + 1);
    const std::string stem = file.substr(0, file.rfind('.'));
    return path == "standard input" || path.starts_with("/dev/") || stem.empty() ? "data" : stem;
}

// "T.0007" gives "T", and "step10.r3" gives "step.r".
std::string without_numbers(std::string stem) {
    std::erase_if(stem, [](char c) { return c >= '0' && c <= '9'; });
    stem.erase(stem.find_last_not_of("._- ") + 1);
    stem.erase(0, stem.find_first_not_of("._- "));
    return stem.empty() ? "data" : stem;
}

// Files whose names differ only in numbers hold one variable, as do all the pieces of a grid or a manifest.
void name_variables(std::span<Piece> pieces, bool as_one) {
    std::map<std::string, std::vector<Piece*>> families;
    for (Piece& piece : pieces) {
        if (piece.name.empty()) {
            families[without_numbers(stem_of(piece))].push_back(&piece);
        }
    }
    for (const auto& [name, family] : families) {
        for (Piece* piece : family) {
            piece->name = family.size() == 1 ? stem_of(*piece) : name;
            piece->name = as_one && families.size() > 1 ? "data" : piece->name;
        }
    }
}

void place_whole(Piece& piece, const Placing& placing) {
    if (!piece.count && !placing.shape) {
        const auto is_scalar = [](const Record& record) { return record.is_scalar; };
        if (placing.records.empty() || !std::ranges::all_of(placing.records, is_scalar)) {
            fail(Fault::usage, "{}: does not state its shape, so it needs --shape", piece.file->name());
        }
        piece.count.emplace();
    }
    piece.shape = placing.shape ? placing.shown(*placing.shape) : *piece.count;
    if (piece.count && piece.count != piece.shape) {
        throw Error(Fault::conflict,
                    fmt::format("{}: is {}, and --shape is {}", piece.file->name(),
                                array::to_text(placing.shown(*piece.count)), array::to_text(*placing.shape)),
                    placing.single ? "--offset says where it belongs" : "--grid or --manifest says where it belongs");
    }
    piece.count = piece.shape;
    piece.offset = Coords(piece.shape.size(), 0);
}

void refuse_unplaced_sets(std::span<const Piece> pieces, const array::JoinOptions& join) {
    if (join.concat || !join.step_pattern.empty() || join.overlap != array::Overlap::refuse) {
        return;
    }
    std::map<std::string_view, const Piece*> first_of;
    for (const Piece& piece : pieces) {
        const Piece* first = first_of.try_emplace(piece.name, &piece).first->second;
        if (first->file->identity() != piece.file->identity()) {
            throw Error(Fault::conflict,
                        fmt::format("{} and {} overlap: nothing says where they belong in '{}'", first->file->name(),
                                    piece.file->name(), piece.name),
                        "if they are steps, give --step-from or --concat; if they are blocks, --grid or --manifest");
        }
    }
}

// For pieces that have offsets. Without --shape, an array ends where its last piece does, at any step.
void complete_shapes(const Context& context, std::span<Piece> pieces, const Placing& placing) {
    std::map<std::string_view, Coords> shapes;
    for (Piece& piece : pieces) {
        if (!piece.count) {
            fail(Fault::usage, "{}: does not state its extent, so it needs a count", piece.file->name());
        }
        const std::size_t axes = piece.offset->size();
        const Coords given = placing.shape && axes > 0 ? placing.shown(*placing.shape) : Coords(axes, 0);
        Coords& shape = shapes.try_emplace(piece.name, given).first->second;
        if (piece.count->size() != axes || shape.size() != axes) {
            fail(Fault::conflict, "{}: its offset has {} axes, its count {}, and '{}' {}", piece.file->name(), axes,
                 piece.count->size(), piece.name, shape.size());
        }
        for (std::size_t axis = 0; !placing.shape && axis < axes; ++axis) {
            shape[axis] = std::max(shape[axis], (*piece.offset)[axis] + (*piece.count)[axis]);
        }
        if (!array::Box{.origin = *piece.offset, .shape = *piece.count}.lies_in(shape)) {
            fail(Fault::conflict, "{}: a piece of {} at offset {} passes the end of the shape {}", piece.file->name(),
                 array::to_text(placing.shown(*piece.count)), array::to_text(placing.shown(*piece.offset)),
                 array::to_text(placing.shown(shape)));
        }
    }
    for (Piece& piece : pieces) {
        piece.shape = shapes[piece.name];
    }
    for (const auto& [name, shape] : shapes) {
        if (!placing.shape && !shape.empty()) {
            context.note(fmt::format("'{}': inferred the shape {}; with --shape, a piece missing at an edge is noticed",
                                     name, array::to_text(shape)));
        }
    }
}

// The pieces of a variable that start at one cell are one writer's.
void rank_by_offset(std::span<Piece> pieces) {
    std::map<std::string_view, std::map<Coords, std::int64_t>> ranks;
    for (Piece& piece : pieces) {
        auto& of_variable = ranks[piece.name];
        const std::int64_t rank = of_variable.try_emplace(*piece.offset, std::ssize(of_variable)).first->second;
        piece.identity.rank = piece.offset->empty() ? array::no_rank : rank;
    }
}

void take_single(Piece& piece, const Placing& placing) {
    const SinglePiece& single = *placing.single;
    if (const std::string flaw = flaw_in(single.identity); !flaw.empty()) {
        fail(Fault::usage, "--rank and --ranks: {}", flaw);
    }
    if (single.offset && !placing.shape) {
        fail(Fault::usage, "--offset needs --shape, the shape of the whole array");
    }
    piece.step = single.step;
    piece.identity = single.identity;
    if (single.count) {
        piece.count = placing.shown(*single.count);
    }
    if (single.offset) {
        piece.offset = placing.shown(*single.offset);
    }
}

// A manifest may have several pieces in one file, each of which skips those before it.
void account_for_skipped_bytes(std::span<Piece> pieces, const Placing& placing) {
    std::map<const InputFile*, std::multimap<std::uint64_t, Piece*>> by_file;
    for (Piece& piece : pieces) {
        if (!piece.stated_shape) {
            by_file[piece.file.get()].emplace(piece.skip, &piece);
        }
    }
    for (const auto& [file, by_start] : by_file) {
        std::uint64_t covered = 0;
        for (const auto& [start, piece] : by_start) {
            if (start > covered) {
                piece->account.omit("the bytes that are skipped are left out");
            }
            const std::size_t size = placing.records.empty() && piece->stored ? piece->stored->type.size : 0;
            covered =
                size == 0 ? covered : std::max(covered, start + array::volume(piece->padded_box(size).shape) * size);
        }
    }
}

}  // namespace

void place(const Context& context, std::span<Piece> pieces, const Placing& placing, const array::JoinOptions& join) {
    if (placing.order == array::Order::fortran) {
        reverse_fortran_axes(pieces);
    }
    for (Piece& piece : pieces) {
        if (placing.single) {
            take_single(piece, placing);
        }
        if (piece.stated_shape) {
            take_stated_count(piece, placing);
        }
        if (!placing.records.empty()) {
            piece.name = placing.records.back().name;
        }
    }
    name_variables(pieces, !placing.grid.empty() || !placing.manifest.empty());
    if (!placing.grid.empty()) {
        place_on_grid(pieces, placing, join);
        if (!placing.shape) {
            context.note(fmt::format("'{}': inferred the shape {}", pieces[0].name, array::to_text(pieces[0].shape)));
        }
    } else if (pieces.front().offset) {
        complete_shapes(context, pieces, placing);
    } else {
        std::ranges::for_each(pieces, [&](Piece& piece) { place_whole(piece, placing); });
        refuse_unplaced_sets(pieces, join);
    }
    if (!placing.manifest.empty()) {
        rank_by_offset(pieces);
    }
    for (Piece& piece : pieces) {
        piece.ghost = piece.shape.empty() ? Coords() : ghosts_of(piece, placing, piece.shape.size());
        if (join.concat && !join.expected_ranks && pieces.size() > 1 && placing.manifest.empty()) {
            piece.account.doubt(
                "nothing states how many files there are, and --concat would number the steps wrongly "
                "without one; --expect states it");
        }
    }
    account_for_skipped_bytes(pieces, placing);
}

}  // namespace muster::formats
