#pragma once

#include <muster/array/select/assembly.hpp>

namespace muster::array {

struct Origin {
    std::int64_t rank = no_rank;
    /// Empty for a cell that was filled in.
    std::string file;
};

/// Tells who wrote an assembly's cells, through any number of merges. Where inputs overlap, that is the one whose
/// value counts, or the first if they must agree. From one thread at a time; the sources must outlive it.
class MUSTER_INTERNAL OriginFinder {
public:
    /// `index` is in the output's coordinates, as are the boxes of `of_all`.
    [[nodiscard]] Origin of_cell(const Assembly& assembly, const Coords& index);
    /// Empty if there is nothing to tell, as for a copy of one file that no rank wrote; or too much.
    [[nodiscard]] Origins of_all(const Assembly& assembly);

private:
    using Visitor = std::function<void(const Box&, std::int64_t rank, std::string_view file)>;

    void visit_origins(const Assembly& assembly, const Contribution& contribution, const Box& part,
                       const Visitor& visit);
    [[nodiscard]] const Origins& stored_origins(const Contribution& contribution);

    std::map<std::pair<const Source*, std::uint32_t>, Origins> recent_;
    std::size_t recent_boxes_ = 0;
};

}  // namespace muster::array
