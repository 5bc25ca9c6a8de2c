#pragma once

#include <muster/array/copy/field_index.hpp>

namespace muster::array {

/// How a dataset's fields are cut into chunks, so that a small region costs only as much as the chunks in it. A job
/// cuts most of its fields alike, and each way is kept once. Fields for which the budget has no room are not found.
class Decompositions final : public RegionFinder {
public:
    explicit Decompositions(const Dataset& dataset)
        : partitions_(&dataset.join().partitions()), claim_(dataset.context()), fields_claim_(dataset.context()) {}

    /// Of a global variable.
    void add(std::size_t variable, JoinedField field);
    [[nodiscard]] std::optional<JoinedField> find(const Choice& choice, Step step) const override;

private:
    struct Known {
        const FieldIndex* index;
        ElementType type;
        /// The numbers by which all its sources know it. Unset if they differ, and then the index has them.
        std::optional<std::pair<std::size_t, Step>> own;
    };

    RecentPartitions* partitions_;
    Claim claim_;
    std::list<FieldIndex> indexes_;
    Claim fields_claim_;
    std::map<std::pair<std::size_t, Step>, Known> fields_;
};

}  // namespace muster::array
