#include <mpi/commands.hpp>

#include <mpi/job_options.hpp>

#include <cli/options/output.hpp>
#include <cli/options/rounding.hpp>
#include <cli/options/timeout.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/mpi/staging/stage.hpp>

namespace muster::cli {
namespace {

using Text = const std::string&;

mpi::Stage read_options(Invocation& call) {
    using Kind = array::Layout::Kind;
    mpi::Stage stage;
    call.group("Selection");
    call.repeated("-v,--variable", "SEL", "A variable, glob or region (default: all)", stage.merge.request.variables);
    call.repeated("--exclude", "GLOB", "Variables to leave out", stage.merge.request.excluded);
    call.flag("--partial", stage.merge.join.partial, "Keep cells that no writer gives as holes");
    call.repeated("--fill", "[NAME=]X", "Give such cells this value", stage.merge.join.fills);
    call.flag("--salvage", call.context().salvage, "If a writer is lost, finish the file with the steps before");
    const DataOutput output(call);
    const RoundingOptions rounding(call);
    call.group("Staging");
    call.option("--mode", "pass|sort|aggregate", "The writers' chunks as they come, or by offset, or joined (default)",
                [&](Text text) {
                    stage.merge.layout.kind = std::array{Kind::as_given, Kind::keep, Kind::coalesce}.at(
                        parse_choice(text, "--mode", {"pass", "sort", "aggregate"}));
                });
    add_writing_option(call, stage.writing);
    call.option("--queue-size", "SIZE", "What a writer may have on its way (default 256M)",
                [&](Text text) { stage.limits.bytes = parse_size(text, "--queue-size"); });
    call.option("--queue-steps", "N", "How many steps that may be (default 2)",
                [&](Text text) { stage.limits.steps = parse_integer(text, "--queue-steps", 1); });
    add_timeout_option(call, stage.merge.timeout);
    call.parse();
    if (output.path() == "-" || !is_native(output.format(formats::Half::array))) {
        throw Error(Fault::usage, "staging writes a native file", "give -o FILE.mar");
    }
    stage.limits.timeout = stage.merge.timeout.spares_the_living ? forever : stage.merge.timeout.span;
    stage.merge.request = rounding.added_to(stage.merge.request, output.format(formats::Half::array));
    stage.path = output.path();
    stage.overwrite = output.overwrite();
    return stage;
}

// Stagers may have been given different options, and none must wait for one that has left.
bool all_can_start(bool can_start) {
    int all = static_cast<int>(can_start);
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, job_staging().communicator());
    return all != 0;
}

Exit run_array_stage(Invocation& call) {
    mpi::Stage stage;
    try {
        stage = read_options(call);
    } catch (const Error& error) {
        job_staging().give_up(error.what());
        all_can_start(false);
        throw;
    } catch (...) {
        all_can_start(false);
        throw;
    }
    if (!all_can_start(true)) {
        fail(Fault::usage, "another stager cannot start with its options");
    }
    share_cpus(call.context(), job_staging().communicator());
    mpi::stage(job_staging(), call.context(), stage);
    return Exit::done;
}

}  // namespace

const mpi::Staging& job_staging() {
    static const mpi::Staging staging(mpi::Staging::Role::reader);
    return staging;
}

const Command mpi_array_stage{.name = "array stage",
                              .summary = "Take a running simulation's steps, and write them to one file",
                              .examples = "mpirun -n 64 ./sim : -n 4 muster-mpi array stage -o run.mar",
                              .run = run_array_stage};

}  // namespace muster::cli
