#pragma once

#include <muster/array/select/assembly.hpp>

#include <unordered_set>

namespace muster::array {

/// How many cells a command may still go through. Cells that are not stored cost a file nothing, so without a limit
/// a false shape in a few bytes could keep a command busy for years.
class MUSTER_INTERNAL WorkLimit {
public:
    explicit WorkLimit(const Context& context);

    /// Each returns false, and takes nothing, if too little is left.
    [[nodiscard]] bool take(const Assembly& assembly, double cells);
    [[nodiscard]] bool take(const Source& source, const Chunk& chunk);

    [[nodiscard]] static Error refusal(const std::string& file, const Variable& variable, const Coords& shape);

private:
    void credit(const Source& source);
    bool spend(double bytes);

    double bytes_left_;
    std::unordered_set<const Source*> credited_;
};

}  // namespace muster::array
