#pragma once

// The public merges, for a caller that opens the output itself.

#include <muster/array/copy/copy.hpp>
#include <muster/array/reduce/reduction.hpp>
#include <muster/formats/array_files.hpp>
#include <muster/formats/trace_files.hpp>
#include <muster/mpi/merge.hpp>
#include <muster/operations/output.hpp>

namespace muster::mpi {

using operations::Output;

MUSTER_API Traffic merge_traces(MPI_Comm communicator, const Context& context, const TraceMerge& merge,
                                const Output& output);
MUSTER_API Traffic merge_arrays(MPI_Comm communicator, const Context& context, const ArrayMerge& merge,
                                const Output& output, const std::optional<array::Reduction>& reduction = {});

inline Output output_for(formats::Half half, const Destination& destination, Afterwards afterwards) {
    const formats::Format& format = formats::output_format(half, destination.path, destination.format);
    return {.format = &format,
            .path = destination.path,
            .open = [&format, destination] { return format.open_output(destination.path, destination.overwrite); },
            .verifies = afterwards != Afterwards::nothing,
            .removes_inputs = afterwards == Afterwards::remove_inputs};
}

}  // namespace muster::mpi
