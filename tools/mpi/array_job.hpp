#pragma once

#include <cli/options/array_input.hpp>
#include <cli/options/geometry.hpp>
#include <cli/options/layout.hpp>
#include <cli/options/rounding.hpp>
#include <mpi/job_options.hpp>

namespace muster::cli {

/// The options of a command that writes arrays on many processes. Make it before `Invocation::parse`, and use it after.
class ArrayJob {
public:
    explicit ArrayJob(Invocation& call) : call_(&call), job_(call), layout_(call), geometry_(call), rounding_(call) {
        add_writing_option(call, writing_);
    }

    [[nodiscard]] const JobOptions& options() const { return job_; }
    [[nodiscard]] bool is_rounding() const { return rounding_.is_given(); }
    [[nodiscard]] const formats::Format& format() const { return job_.output().format(formats::Half::array); }

    void run(const ArrayInput& input, array::Request request, const std::optional<array::Reduction>& reduction = {}) {
        const mpi::ArrayMerge merge{.inputs = input.options().arguments(),
                                    .options = input.open_options(job_.output().path()),
                                    .request = rounding_.added_to(std::move(request), format()),
                                    .layout = geometry_.added_to(layout_.layout(), format()),
                                    .writing = writing_};
        job_.run(formats::Half::array, [&](const mpi::Output& output) {
            return mpi::merge_arrays(MPI_COMM_WORLD, call_->context(), merge, output, reduction);
        });
    }

private:
    Invocation* call_;
    JobOptions job_;
    LayoutOptions layout_;
    GeometryOptions geometry_;
    RoundingOptions rounding_;
    mpi::Writing writing_ = mpi::Writing::independent;
};

}  // namespace muster::cli
