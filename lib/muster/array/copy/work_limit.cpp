#include <muster/array/copy/work_limit.hpp>

#include <muster/array/grid.hpp>

#include <fmt/core.h>

namespace muster::array {
namespace {

constexpr std::uint64_t least_work_limit = std::uint64_t{1} << 30U;
constexpr double bytes_for_each_stored = 65536;
// Looking for a chunk takes about as long as filling this much.
constexpr double least_cost_of_grain = 4096;

double cost_of_grains(const Coords& shape, const Chunk& chunk) {
    return chunk.is_made_up ? 0 : static_cast<double>(cell_count(shape, chunk.grain)) * least_cost_of_grain;
}

}  // namespace

WorkLimit::WorkLimit(const Context& context)
    : bytes_left_(static_cast<double>(std::max(least_work_limit, context.memory))) {}

bool WorkLimit::take(const Assembly& assembly, double cells) {
    double grains = 0;
    for (std::size_t contribution = 0; contribution < assembly.joined().contributions.size(); ++contribution) {
        grains += cost_of_grains(assembly.partition().boxes()[contribution].shape,
                                 *assembly.joined().contributions[contribution].chunk);
    }
    const double cost = std::max(grains, cells * static_cast<double>(assembly.type().size));
    // Sizes are asked for only now, since a store has to be walked for its own.
    if (cost > bytes_left_) {
        for (const auto& source : assembly.dataset().join().sources()) {
            credit(*source);
        }
    }
    return spend(cost);
}

bool WorkLimit::take(const Source& source, const Chunk& chunk) {
    credit(source);
    return spend(std::max(cost_of_grains(chunk.box.shape, chunk),
                          static_cast<double>(volume(chunk.box.shape)) * static_cast<double>(chunk.element_size)));
}

void WorkLimit::credit(const Source& source) {
    if (credited_.insert(&source).second) {
        bytes_left_ += static_cast<double>(source.size_on_disk()) * bytes_for_each_stored;
    }
}

bool WorkLimit::spend(double bytes) {
    if (bytes > bytes_left_) {
        return false;
    }
    bytes_left_ -= bytes;
    return true;
}

Error WorkLimit::refusal(const std::string& file, const Variable& variable, const Coords& shape) {
    return {Fault::limit,
            fmt::format("{}: '{}', of shape {}, is past the limit for so little stored data", file, variable.name,
                        to_text(shape)),
            "select a region with -v; or, if so many cells are meant, allow for them with --memory"};
}

}  // namespace muster::array
