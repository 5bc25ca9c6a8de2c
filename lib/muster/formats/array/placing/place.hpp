#pragma once

// Placing pieces that follow no convention, by what the user says.

#include <muster/array/join/join.hpp>
#include <muster/formats/array/placing/piece.hpp>

namespace muster::formats {

/// Whether the options give any piece a place.
[[nodiscard]] bool places_pieces(const Placing& placing);

/// Completes the counts, ghost cells and shapes of one variable's pieces, at all its steps. Each has its offset, or
/// gets it from the grid. Throws if the options do not say enough, or do not fit the pieces.
void place_variable(const Context& context, std::span<Piece* const> pieces, const Placing& placing,
                    const array::JoinOptions& join);

/// For probed files that each hold one piece: also their names and ranks.
void place_files(const Context& context, std::span<Piece> pieces, const Placing& placing,
                 const array::JoinOptions& join);

/// For two files that both have all of a variable, and may be pieces. `options` are those that could place them.
[[noreturn]] void refuse_unplaced(const InputFile& first, const InputFile& second, std::string_view variable,
                                  std::string_view options);

/// For a file whose step only its place among the others says.
void doubt_its_step(Account& account);

}  // namespace muster::formats
