#pragma once

// Merging on many processes. Every process of the communicator makes each call, with the same arguments. If any
// fails, all throw its error, and no output is left. Notes and losses reach the context of rank 0.
// Without MPI_THREAD_SERIALIZED, the calls start no threads.

#include <muster/formats/array_formats.hpp>
#include <muster/formats/trace_formats.hpp>

#include <mpi.h>

namespace muster::mpi {

/// What follows the writing.
enum class Afterwards : std::uint8_t {
    nothing,
    verify,         ///< As `--verify`.
    remove_inputs,  ///< As `--remove-inputs`. Inputs that have to be kept are a loss.
};

/// What a process has put on the network.
struct Traffic {
    std::uint64_t bytes_sent = 0;
};

struct TraceMerge {
    enum class Plan : bool { tree, slices };

    /// As on the command line.
    std::vector<std::string> inputs;
    /// The processes do not all see the same files, and may name different ones. Each file is read by one that sees it.
    bool local = false;
    formats::TraceOpenOptions options;
    Plan plan = Plan::tree;
    unsigned fan_in = 4;
};

MUSTER_API Traffic merge_traces(MPI_Comm communicator, const Context& context, const TraceMerge& merge,
                                const Destination& destination, Afterwards afterwards = Afterwards::nothing);

enum class Writing : bool { collective, independent };

struct ArrayMerge {
    /// As on the command line. Every process sees all of them.
    std::vector<std::string> inputs;
    formats::ArrayInputOptions options;
    array::Request request;
    array::Layout layout;
    Writing writing = Writing::independent;
};

MUSTER_API Traffic merge_arrays(MPI_Comm communicator, const Context& context, const ArrayMerge& merge,
                                const Destination& destination, Afterwards afterwards = Afterwards::nothing);

}  // namespace muster::mpi
