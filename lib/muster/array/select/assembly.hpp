#pragma once

#include <muster/array/partition.hpp>
#include <muster/array/select/region.hpp>

namespace muster::array {

/// The plan for putting a region of a joined field together, made from boxes alone, and the reading that follows it.
/// All boxes are in the output's coordinates. Safe on several threads at once.
class MUSTER_INTERNAL Assembly {
public:
    /// `dataset` and `choice` must outlive the assembly.
    Assembly(const Dataset& dataset, const Choice& choice, JoinedField joined);

    [[nodiscard]] const Dataset& dataset() const { return *dataset_; }
    [[nodiscard]] const Choice& choice() const { return *choice_; }
    /// Its contributions are those that have cells in the region.
    [[nodiscard]] const JoinedField& joined() const { return joined_; }
    [[nodiscard]] const ElementType& type() const { return joined_.type; }
    [[nodiscard]] const Region& region() const { return region_; }
    /// Its boxes are those of the contributions.
    [[nodiscard]] const Partition& partition() const { return *partition_; }
    [[nodiscard]] std::vector<Box> stated_holes() const;
    /// The grain of the largest contribution.
    [[nodiscard]] const Coords& grain() const { return grain_; }

    /// For messages: how many cells lie in `holes`, and the first box of them.
    [[nodiscard]] std::string describe_holes(const std::vector<Box>& holes) const;
    /// Throws if there are holes that the sources do not state.
    void refuse_unstated_holes() const;

    /// Other regions of the array will be read through the same cache, so tiles are worth keeping beyond this one.
    void expect_more_reads();
    /// Fills `into`, whose rows are dense. Holes get the choice's filler, or the variable's fill value, or NaN if it is
    /// a float, or zeros. Throws if contributions disagree and no rule says which wins.
    /// The values are rounded if the choice says so.
    void read(const View& into, TileCache& cache) const;
    /// As `Source::copy_tile`.
    [[nodiscard]] bool copy_tile(const Box& box, int level, Bytes& out) const;
    /// As `Source::stored_ranges`, for the whole region.
    [[nodiscard]] std::optional<Bytes> stored_ranges() const;
    /// The sums of its tiles' counts. Ask only if it has stored ranges.
    [[nodiscard]] std::optional<ValueCounts> stored_counts() const;

private:
    [[nodiscard]] bool stores_as_output(const Contribution& contribution) const;
    void read_exact(const View& into, TileCache& cache) const;
    void read_contribution(const Contribution& contribution, const View& into, TileCache& cache) const;
    void read_strided(const Contribution& contribution, const View& into, TileCache& cache) const;
    void read_comparing(const std::vector<std::size_t>& contributions, const View& into, TileCache& cache) const;
    [[noreturn]] void throw_disagreement(std::size_t contribution, const Coords& index, const View& earlier,
                                         const View& later) const;

    const Dataset* dataset_;
    const Choice* choice_;
    JoinedField joined_;
    Region region_;
    std::shared_ptr<const Partition> partition_;
    Coords grain_;
    Box wanted_;
    bool expects_more_ = false;
};

}  // namespace muster::array
