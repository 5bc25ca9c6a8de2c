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
    if (placing.ghost.size() <= 1 || axes == 0) {
        Coords all(axes, placing.ghost.empty() ? 0 : placing.ghost.front());
        return all;
    }
    if (placing.ghost.size() != axes) {
        fail(Fault::usage, "{}: '{}' has {} axes, and --ghost has {}", piece.file->name(), piece.name, axes,
             placing.ghost.size());
    }
    return placing.shown(placing.ghost);
}

void take_stated_count(Piece& piece, const Placing& placing) {
    if (!piece.stated_shape) {
        return;
    }
    Coords count = *piece.stated_shape;
    const Coords ghost = ghosts_of(piece, placing, count.size());
    for (std::size_t axis = 0; axis < count.size(); ++axis) {
        count[axis] -= 2 * ghost[axis];
        if (count[axis] < 0) {
            fail(Fault::conflict, "{}: '{}' of the shape {} has no room for {} ghost cells on both sides",
                 piece.file->name(), piece.name, array::to_text(*piece.stated_shape), ghost[axis]);
        }
    }
    if (piece.count && piece.count != count) {
        fail(Fault::conflict, "{}: '{}' has the shape {}{}, and its count is given as {}", piece.file->name(),
             piece.name, array::to_text(placing.shown(count)), placing.ghost.empty() ? "" : " without ghost cells",
             array::to_text(placing.shown(*piece.count)));
    }
    piece.count = std::move(count);
}

std::string stem_of(const Piece& piece) {
    const std::string& path = piece.file->name();
    const std::string file = path.substr(path.rfind('/') + 1);
    const std::string stem = file.substr(0, file.rfind('.'));
    const bool is_unnamed = path == "standard input" || path == "/dev/stdin" || path.starts_with("/dev/fd/");
    return is_unnamed || stem.empty() ? "data" : stem;
}

// "T.0007" gives "T", and "step10.r3" gives "step.r".
std::string without_numbers(std::string stem) {
    std::erase_if(stem, [](char c) { return c >= '0' && c <= '9'; });
    stem.erase(stem.find_last_not_of("._- ") + 1);
    stem.erase(0, stem.find_first_not_of("._- "));
    return stem.empty() ? "data" : stem;
}

// Whether placed files are the pieces of one variable although their names differ in more than numbers, as nw.npy and
// ne.npy do. They are not if they would then have to share a place.
bool are_one_variable(std::span<const Piece> pieces, const Placing& placing, const array::JoinOptions& join) {
    std::map<std::tuple<array::Step, std::optional<Coords>, std::string>, std::string> taken;
    for (const Piece& piece : pieces) {
        if (!piece.name.empty()) {
            continue;
        }
        const std::string family = without_numbers(stem_of(piece));
        const array::Step step =
            join.step_pattern.empty() ? piece.step : array::step_in_name(piece.file->name(), join.step_pattern);
        // On a grid, files that are numbered count their own ranks.
        const auto [first, is_new] = taken.try_emplace({step, piece.offset, piece.offset ? "" : family}, family);
        if (!is_new && (!piece.offset || first->second != family)) {
            return false;
        }
    }
    return places_pieces(placing) && (placing.grid.empty() || array::volume(placing.grid) > 1);
}

// Files whose names differ only in numbers hold one variable.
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

void give_axis_names(std::span<Piece> pieces, const Placing& placing) {
    const auto axes_of = [](const Piece& piece) { return piece.shape.size(); };
    if (std::ranges::count(pieces, placing.axes.size(), axes_of) == 0) {
        fail(Fault::usage, "{}: has {} axes, and --axes has {}", pieces.front().file->name(), axes_of(pieces.front()),
             placing.axes.size());
    }
    for (Piece& piece : pieces) {
        if (axes_of(piece) == 1 && std::ranges::count(placing.axes, piece.name) > 0) {
            piece.axis_names = {piece.name};
        } else if (axes_of(piece) == placing.axes.size()) {
            piece.axis_names = placing.shown(placing.axes);
        }
    }
}

void place_whole(Piece& piece, const Placing& placing) {
    take_stated_count(piece, placing);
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
    piece.ghost = ghosts_of(piece, placing, piece.shape.size());
}

void refuse_unplaced_sets(std::span<const Piece> pieces, const array::JoinOptions& join) {
    if (join.concat || !join.step_pattern.empty() || join.overlap != array::Overlap::refuse) {
        return;
    }
    std::map<std::string_view, const Piece*> first_of;
    for (const Piece& piece : pieces) {
        const Piece* first = first_of.try_emplace(piece.name, &piece).first->second;
        if (first->file->identity() != piece.file->identity()) {
            refuse_unplaced(*first->file, *piece.file, piece.name, "--grid or --manifest");
        }
    }
}

// Where the last pieces end, at any step.
Coords end_of(std::span<Piece* const> pieces) {
    Coords end(pieces.front()->offset->size(), 0);
    for (const Piece* piece : pieces) {
        if (!piece->count) {
            fail(Fault::usage, "{}: does not state its extent, so it needs a count", piece->file->name());
        }
        const std::size_t axes = piece->offset->size();
        const std::size_t whole = piece->given_shape ? piece->given_shape->size() : end.size();
        if (end.size() != axes) {
            fail(Fault::conflict, "{}: '{}' has {} axes here, but has {} axes in {}", piece->file->name(), piece->name,
                 axes, end.size(), pieces.front()->file->name());
        }
        if (piece->count->size() != axes || whole != axes) {
            fail(Fault::conflict, "{}: its offset has {} axes, its count {}, and '{}' {}", piece->file->name(), axes,
                 piece->count->size(), piece->name, whole);
        }
        for (std::size_t axis = 0; axis < axes; ++axis) {
            end[axis] = std::max(end[axis], (*piece->offset)[axis] + (*piece->count)[axis]);
        }
    }
    return end;
}

bool is_on_faces(const Coords& end, const Coords& cells) {
    const auto [ours, theirs] = std::ranges::mismatch(end, cells);
    return ours != end.end() && *ours == *theirs + 1 && std::equal(ours + 1, end.end(), theirs + 1);
}

// For pieces that have offsets. A grid has given each the shape of its step.
void complete_shapes(const Context& context, std::span<Piece* const> pieces, const Placing& placing) {
    const Coords end = end_of(pieces);
    std::string note;
    for (Piece* piece : pieces) {
        const Coords inferred = placing.grid.empty() ? end : piece->shape;
        const bool has_faces = piece->given_shape && piece->shares_shape && is_on_faces(inferred, *piece->given_shape);
        piece->shape = has_faces ? inferred : piece->given_shape.value_or(inferred);
        if (note.empty() && has_faces) {
            note =
                fmt::format("is one longer than {} on one axis, as on cell faces", array::to_text(*piece->given_shape));
        } else if (note.empty() && !piece->given_shape && !inferred.empty()) {
            note = fmt::format("inferred the shape {}{}", array::to_text(inferred),
                               !placing.grid.empty() ? ""
                               : placing.offset_attribute.empty()
                                   ? "; with --shape, a piece missing at an edge is noticed"
                                   : "; with --shape-attr or --shape, a piece missing at an edge is noticed");
        }
        if (!piece->given_shape && piece->shape != pieces.front()->shape) {
            note = "inferred a shape for each step, and they differ";
        }
        if (!array::Box{.origin = *piece->offset, .shape = *piece->count}.lies_in(piece->shape)) {
            fail(Fault::conflict, "{}: a piece of {} at offset {} does not lie in the shape {} of '{}'",
                 piece->file->name(), array::to_text(placing.shown(*piece->count)),
                 array::to_text(placing.shown(*piece->offset)), array::to_text(placing.shown(piece->shape)),
                 piece->name);
        }
    }
    if (!note.empty()) {
        context.note(fmt::format("'{}': {}", pieces.front()->name, note));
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
    if (std::ranges::all_of(pieces, [](const Piece& piece) { return piece.skip == 0; })) {
        return;
    }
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

bool places_pieces(const Placing& placing) {
    return !placing.offset_attribute.empty() || !placing.grid.empty() || !placing.manifest.empty();
}

void place_variable(const Context& context, std::span<Piece* const> pieces, const Placing& placing,
                    const array::JoinOptions& join) {
    for (Piece* piece : pieces) {
        take_stated_count(*piece, placing);
    }
    if (!placing.grid.empty()) {
        place_on_grid(pieces, placing, join);
    }
    complete_shapes(context, pieces, placing);
    for (Piece* piece : pieces) {
        piece->ghost = ghosts_of(*piece, placing, piece->shape.size());
    }
}

void place_files(const Context& context, std::span<Piece> pieces, const Placing& placing,
                 const array::JoinOptions& join) {
    if (!placing.grid_axes.empty()) {
        throw Error(Fault::usage, pieces.front().file->name() + ": its axes have no names for --grid to go by",
                    "give --axes, or a number for each axis, as in --grid 1,2,2");
    }
    if (placing.order == array::Order::fortran) {
        reverse_fortran_axes(pieces);
    }
    for (Piece& piece : pieces) {
        if (placing.single) {
            take_single(piece, placing);
        }
        if (!placing.records.empty()) {
            piece.name = placing.records.back().name;
        }
        if (placing.shape && !(piece.offset && piece.offset->empty())) {
            piece.given_shape = placing.shown(*placing.shape);
        }
    }
    name_variables(pieces, are_one_variable(pieces, placing, join));
    if (!placing.grid.empty() || pieces.front().offset) {
        std::map<std::string_view, std::vector<Piece*>> variables;
        for (Piece& piece : pieces) {
            variables[piece.name].push_back(&piece);
        }
        for (const auto& [name, own] : variables) {
            place_variable(context, own, placing, join);
        }
    } else {
        std::ranges::for_each(pieces, [&](Piece& piece) { place_whole(piece, placing); });
        refuse_unplaced_sets(pieces, join);
    }
    if (!placing.manifest.empty()) {
        rank_by_offset(pieces);
    } else if (join.concat && !join.expected_ranks && pieces.size() > 1) {
        std::ranges::for_each(pieces, doubt_its_step, &Piece::account);
    }
    if (!placing.axes.empty()) {
        give_axis_names(pieces, placing);
    }
    account_for_skipped_bytes(pieces, placing);
}

void refuse_unplaced(const InputFile& first, const InputFile& second, std::string_view variable,
                     std::string_view options) {
    throw Error(
        Fault::conflict,
        fmt::format("{} and {} overlap: nothing says where they belong in '{}'", first.name(), second.name(), variable),
        fmt::format("if they are blocks, give {}; if each is a whole step, --step-from or --concat", options));
}

void doubt_its_step(Account& account) {
    account.doubt(
        "nothing states how many files there are, and --concat would number the steps wrongly without one; --expect "
        "states it");
}

}  // namespace muster::formats
