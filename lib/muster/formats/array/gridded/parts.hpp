#pragma once

// A file's arrays as parts of variables: with their steps, and their places in the whole.

#include <muster/formats/array/gridded/inventory.hpp>

#include <map>

namespace muster::formats {

/// Lists leave out the step axis.
struct Part {
    std::shared_ptr<const array::Variable> variable;
    std::shared_ptr<const Elements> elements;
    /// Those along the first axis of `elements`. Null if it has no such axis.
    std::shared_ptr<const std::vector<array::Step>> steps;
    /// How many of the last steps were never written.
    std::int64_t unwritten = 0;

    /// Of the whole variable.
    array::Coords shape;
    /// Until the part is placed, all that the file holds.
    array::Box box;
    /// If the part's own cells are not all of `box`: the boxes that they fill.
    std::vector<array::Box> own_boxes;
    /// The cells that the file holds before `box`; empty if there are none.
    array::Coords ghost;
    /// Otherwise the file has all of the variable, as others may.
    bool is_placed = false;
    /// Boxes of the variable that no file has. This part gives them the fill value, or else 0.
    std::shared_ptr<const std::vector<array::Box>> masked;

    [[nodiscard]] const std::string& name() const { return variable->name; }
    [[nodiscard]] std::span<const array::Box> boxes() const {
        return own_boxes.empty() ? std::span(&box, 1) : std::span(own_boxes);
    }
    /// Reads a box of the whole variable at the step in this position.
    void read(std::int64_t record, const array::View& into, const array::ReadAhead& ahead) const;
    /// Gives `cells` all of `box` at `count` steps, one after the other.
    void read_records(std::int64_t first, std::int64_t count, Bytes& cells, array::TileCache* cache) const;
};

/// The position of `step`, which is one of `steps`.
[[nodiscard]] inline std::int64_t record_of(const std::vector<array::Step>& steps, array::Step step) {
    const bool counts_from_0 = step >= 0 && step < std::ssize(steps) && steps[step] == step;
    return counts_from_0 ? step : std::ranges::lower_bound(steps, step) - steps.begin();
}

/// What a part takes in memory, with its elements and all that a dataset keeps for it.
constexpr std::uint64_t memory_of_a_part = 1024;

struct FileParts {
    InputPointer file;
    bool is_netcdf = false;
    bool lacks_arrays = false;
    /// It has some of the attributes of marks.hpp.
    bool is_marked = false;
    /// `array split` wrote it, and another program has changed it so that its marks no longer place it.
    bool is_stray_piece = false;
    array::Identity identity;
    /// Of its placed parts.
    std::int64_t writer = array::no_rank;
    /// If set, that of the parts without a step axis.
    array::Step step = array::no_step;
    std::shared_ptr<const std::vector<array::Attribute>> attributes;
    std::vector<Part> parts;
    /// `open_parts` closes it.
    Account account;

    [[nodiscard]] const std::string& name() const { return file->name(); }
};

/// Whether two variables of one name have the same definition.
[[nodiscard]] bool are_alike(const array::Variable& a, const array::Variable& b);

/// Turns inventories into parts. What thousands of files say alike is kept once. Safe on several threads at once.
class PartMaker {
public:
    /// Applies fill values and marks, and adds to the inventory's omissions. `records` names the dimension of the
    /// steps, if there is one.
    [[nodiscard]] FileParts take_parts(Inventory& inventory, const std::string& records);

private:
    template <class T>
    using Recent = std::vector<std::shared_ptr<const T>>;

    [[nodiscard]] Part take_part(Inventory& inventory, StoredArray& stored, bool has_records);
    template <class T>
    [[nodiscard]] std::shared_ptr<const T> share(Recent<T>& recent, T value);

    std::mutex mutex_;
    std::map<std::string, Recent<array::Variable>> variables_;
    Recent<std::vector<array::Attribute>> attributes_;
    Recent<std::vector<array::Step>> steps_;
};

/// A source for each, in the same order. Throws if a part does not lie in its shape, or if two give the same
/// values different meanings by their types.
[[nodiscard]] array::Sources open_parts(const Context& context, std::vector<FileParts> files);

}  // namespace muster::formats
