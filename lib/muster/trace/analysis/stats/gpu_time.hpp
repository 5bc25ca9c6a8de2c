#pragma once

#include <muster/trace/query/search.hpp>

namespace muster::trace {

/// Of a rank's kernels, copies and memsets on all its streams.
struct GpuTime {
    /// From the first start to the last end, and the part of that which none covers.
    std::uint64_t span = 0;
    std::uint64_t idle = 0;
    /// With an NCCL or RCCL kernel at work, with another kernel, and with both.
    std::uint64_t communication = 0;
    std::uint64_t compute = 0;
    std::uint64_t overlap = 0;
};

/// Of the ranks that have any.
[[nodiscard]] std::map<Rank, GpuTime> measure_gpus(const Trace& trace, const Filter& filter);

}  // namespace muster::trace
