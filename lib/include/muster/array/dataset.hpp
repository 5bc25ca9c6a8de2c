#pragma once

// Joining arrays, choosing from them and writing the choice, as the commands do.

#include <muster/array/variable.hpp>

#include <optional>

namespace muster::array {

/// Which value a cell has when the inputs disagree on it.
enum class Overlap : std::uint8_t { refuse, first, last };

struct JoinOptions {
    Overlap overlap = Overlap::refuse;
    /// Accept cells that no input covers, and ranks that are missing.
    bool partial = false;
    /// "X" or "NAME=X": the value for such cells.
    std::vector<std::string> fills;
    /// As `--step-from` takes it. Empty: steps keep their numbers.
    std::string step_pattern;
    /// Sets of files that have no times, and each number their steps from the start, follow one another.
    bool concat = false;
    std::optional<std::uint64_t> expected_ranks;
    /// Variables hold what their stored values mean by CF: unpacked, and missing outside their valid range.
    bool unpack = false;
    /// For muster's own use: `unpack` leaves values outside the valid range as they are, if they are stored as floats.
    bool keeps_invalid_floats = false;
    /// For muster's own use: the variables of another dataset, whose units of time this one takes where it can.
    std::vector<Variable> time_models;

    [[nodiscard]] bool accepts_missing() const { return partial || !fills.empty(); }
};

class Join;
class RegionFinder;
class Rounding;

/// Several inputs, seen as one: their variables joined by name, and their steps by time or number.
/// `formats::open_arrays` makes one. Copies are cheap, and share the open inputs. Safe on several threads at once.
class MUSTER_API Dataset {
public:
    [[nodiscard]] const Context& context() const;
    /// For messages: the first input's name, and how many more there are.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] const std::vector<Attribute>& attributes() const;
    [[nodiscard]] const std::vector<Variable>& variables() const;
    /// Its place in `variables`.
    [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
    [[nodiscard]] std::vector<Step> steps() const;
    /// A constant has the one step `no_step`.
    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const;

    // For muster's own use.
    explicit Dataset(std::shared_ptr<const Join> join) : join_(std::move(join)) {}
    [[nodiscard]] const Join& join() const { return *join_; }

private:
    std::shared_ptr<const Join> join_;
};

/// What a user asks for, in the words of muster-arrays(7).
struct Request {
    /// As in "T", "/ocean/*" or "T[0:64, 10, ::2]". Empty: all.
    std::vector<std::string> variables;
    std::vector<std::string> excluded;
    /// As in "30", "0:100:20" or "last", separated by commas. Empty: all.
    std::string steps;
    /// Also the coordinates of those variables, cut as they are.
    bool with_coordinates = false;
    /// As `Choice::only_real_values`.
    bool only_real_values = false;
    /// In the place of `steps`, as in "1990-02" or "1990/1995-06", separated by commas.
    std::string times;
    /// "X" or "NAME=X", as `--tolerance` takes them: floats may be off by so much.
    std::vector<std::string> tolerances;
    /// "N" or "NAME=N", as `--keepbits` takes them: floats keep so many bits of their mantissa.
    std::vector<std::string> keepbits;
    /// The output is a .mar file. A tolerance then rounds in the way that suits its coding, and not that of others.
    bool is_for_native = false;
};

/// As in NumPy: negative numbers count from the end, and `stop` is left out.
struct Subscript {
    std::optional<std::int64_t> start;
    std::optional<std::int64_t> stop;
    std::optional<std::int64_t> stride;
    /// `start` alone, as an index that drops its axis where the output can.
    bool is_index = false;
    /// From `start` to the end of the axis, and on from its beginning up to `stop`. Both are given, and no stride.
    bool wraps = false;
};

/// One variable, or a region of it.
struct Choice {
    /// In the dataset.
    std::size_t number = 0;
    /// As the output has it: a scalar on which the writers differ is local here.
    Variable variable;
    /// Empty, or one for each axis.
    std::vector<Subscript> subscripts;
    std::vector<Step> steps;
    /// A scalar's value at each of the steps, if they could be read at once. Otherwise empty.
    Bytes series;
    /// The value for cells that no input covers.
    std::optional<Bytes> filler;
    /// By its own name, and not by a pattern.
    bool named = false;
    /// Zeros that were made up count as holes.
    bool only_real_values = false;
    /// For muster's own use, where many regions are taken in turn.
    std::shared_ptr<const RegionFinder> finder;
    /// For muster's own use: what is done to the values as they are read. Null if they stay exact.
    std::shared_ptr<const Rounding> rounding;

    [[nodiscard]] bool drops(std::size_t axis) const { return !subscripts.empty() && subscripts[axis].is_index; }
};

struct Selection {
    std::vector<Choice> choices;
    /// Ascending, with those in which no choice has anything.
    std::vector<Step> steps;
    /// One step was asked for, not a range that holds one.
    bool single_step = false;
    /// A line for the output's attribute "history", where its format has that convention. May be empty.
    std::string history;
};

/// Throws if a name or a step is not there.
[[nodiscard]] MUSTER_API Selection select(const Dataset& dataset, const Request& request);

/// How the output is cut into chunks, where its format has any.
struct Layout {
    /// `as_given` is `keep` in the order of the sources, and not by offset.
    enum class Kind : std::uint8_t { coalesce, keep, grid, as_given };
    Kind kind = Kind::coalesce;
    /// The chunks of `grid`. Variables with another number of axes are coalesced.
    Coords chunk;
    /// Empty, or the name of the axis for each length of `chunk`. It then holds for each variable that has one of them.
    std::vector<std::string> axes;
    /// For XDMF output, as `--spacing` and `--origin` take them: where cells lie on axes that have no coordinates.
    std::string spacing;
    std::string origin;
};

/// A file that is being written. `formats::create_array_sink` makes one.
class Sink;

/// Writes what is selected to `sink`. Throws on missing cells or ranks, unless the dataset's options accept them, and
/// on inputs that disagree. If everything is selected, every byte of the inputs has been checked when it returns.
MUSTER_API void copy(const Dataset& dataset, const Selection& selection, Sink& sink, const Layout& layout = {},
                     const Identity& identity = {});

}  // namespace muster::array
