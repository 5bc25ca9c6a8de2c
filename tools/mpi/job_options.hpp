#pragma once

#include <cli/options/output.hpp>
#include <cli/options/verify.hpp>

#include <muster/mpi/conversion.hpp>

namespace muster::cli {

void add_writing_option(Invocation& call, mpi::Writing& writing);
/// Unless -j says otherwise, a node's CPUs are shared among the processes of `communicator` there. Collective.
void share_cpus(Context& context, MPI_Comm communicator);

/// What the commands under MPI share. Make it before `Invocation::parse`, and use it after.
class JobOptions {
public:
    explicit JobOptions(Invocation& call);

    /// Runs `work`, with the node's CPUs shared among its processes unless -j says otherwise.
    void run(formats::Half half, const std::function<mpi::Traffic(const mpi::Output&)>& work);
    [[nodiscard]] const DataOutput& output() const { return output_; }
    [[nodiscard]] const VerifyOptions& verifying() const { return verify_; }

private:
    Context* context_;
    DataOutput output_;
    VerifyOptions verify_;
    bool reports_usage_ = false;
};

}  // namespace muster::cli
