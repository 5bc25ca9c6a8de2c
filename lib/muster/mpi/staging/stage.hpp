#pragma once

#include <muster/array/live/live_merge.hpp>
#include <muster/mpi/conversion.hpp>
#include <muster/mpi/staging.hpp>

namespace muster::mpi {

struct Stage {
    array::LiveMerge merge;
    QueueLimits limits;
    Writing writing = Writing::independent;
    std::string path;
    Overwrite overwrite = Overwrite::no;
};

/// On every reader: writes all the steps to one native file, in place. If one fails, all throw its error, and so do
/// the writers. An earlier file is emptied only when the first step is ready to be written.
MUSTER_API void stage(const Staging& staging, const Context& context, const Stage& options);

}  // namespace muster::mpi
