#include <mpi/commands.hpp>

#include <mpi/job_options.hpp>

#include <cli/output_options.hpp>
#include <cli/timeout_option.hpp>

#include <muster/base/escape.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/parse.hpp>
#include <muster/mpi/staging.hpp>

namespace muster::cli {
namespace {

using Text = const std::string&;

Exit run(Invocation& call) {
    using Kind = array::Layout::Kind;
    mpi::Stage stage;
    call.group("Selection");
    call.repeated("-v,--variable", "SEL", "A variable, glob or region (default: all)", stage.merge.request.variables);
    call.repeated("--exclude", "GLOB", "Variables to leave out", stage.merge.request.excluded);
    call.flag("--partial", stage.merge.join.partial, "Keep cells that no writer gives as holes");
    call.repeated("--fill", "[NAME=]X", "Give such cells this value", stage.merge.join.fills);
    call.flag("--salvage", call.context().salvage, "If a writer is lost, finish the file with the steps before");
    const DataOutput output(call);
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
    if (output.path() == "-" || output.format(formats::Half::array).name != "mar" ||
        status_of(output.path()).type == FileStatus::Type::other) {
        throw Error(Fault::usage, "staging writes a native file", "give -o FILE.mar");
    }

    share_cpus(call.context(), job_staging().communicator());
    stage.limits.timeout = stage.merge.timeout;
    stage.path = output.path();
    stage.overwrite = output.overwrite();
    stage.on_stall = [](const Error& error) {
        fmt::print(stderr, "muster-mpi array stage: {}\n", printable_line(error.what()));
        MPI_Abort(MPI_COMM_WORLD, static_cast<int>(Exit::failed));
    };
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
                              .run = run};

}  // namespace muster::cli
