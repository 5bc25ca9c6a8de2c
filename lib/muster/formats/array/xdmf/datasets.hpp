#pragma once

// The datasets of the HDF5 file. Only whole datasets work in all of XDMF's readers, so each step of a field is one.

#include <muster/array/conventions/recoding.hpp>
#include <muster/base/memory/ledger.hpp>
#include <muster/formats/array/xdmf/scene.hpp>

namespace muster::formats::xdmf {

/// What becomes of one of the plan's arrays. Datasets go by their numbers in `Datasets::plan`.
struct Keeping {
    /// The dataset that muster reads back, or the first of them.
    std::size_t own = 0;
    bool has_dataset_per_step = false;
    /// The fill value, if NaN stands for it.
    Bytes nan_for;
    /// Where viewers cannot use its own: the dataset that they get, or the first of one for each step.
    std::optional<std::size_t> copy;
    /// Empty if the copy has the same cells.
    decltype(array::Recoding::convert) decode;
};

class Datasets {
public:
    /// Throws if they are too many for the budget.
    Datasets(const array::Delivery& delivery, const gridded::Plan& arrays, const std::string& output);

    [[nodiscard]] const gridded::Plan& plan() const { return plan_; }
    [[nodiscard]] const Keeping& keeping(std::size_t array) const { return keepings_[array]; }
    /// The one that viewers read.
    [[nodiscard]] const gridded::Array& shown(const gridded::Slot& slot) const;
    /// Adds one of doubles, for viewers only, and returns its number.
    std::size_t add_places(array::Coords shape, array::Coords chunk);

private:
    void keep(const gridded::Array& array, const array::Variable& variable, const std::set<std::string>& taken);
    void add_steps(gridded::Array array);
    [[nodiscard]] std::string path_for_viewers(std::string_view kind) const;

    Claim claim_;
    gridded::Plan plan_;
    std::vector<Keeping> keepings_;
};

}  // namespace muster::formats::xdmf
