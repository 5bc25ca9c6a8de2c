#include <muster_mpi.h>

#include <muster/bindings/c/boundary.hpp>
#include <muster/bindings/c/handles.hpp>
#include <muster/mpi/logs.hpp>
#include <muster/mpi/staging.hpp>

#include <cmath>

using namespace muster;
using namespace muster::bindings;

struct muster_staging {
    std::shared_ptr<mpi::Staging> shared;
};

namespace {

bool is_running() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
}

// MPI itself would abort the job for these.
MPI_Comm usable(MPI_Comm communicator) {
    if (!is_running()) {
        fail(Fault::usage, "this call must come between MPI_Init and MPI_Finalize");
    }
    // Open MPI turns a bad Fortran handle into a null pointer.
    if (communicator == MPI_COMM_NULL || communicator == MPI_Comm{}) {
        fail(Fault::usage, "the communicator is null");
    }
    return communicator;
}

MPI_Comm from_fortran(MPI_Fint handle) { return is_running() ? MPI_Comm_f2c(handle) : MPI_COMM_NULL; }

const mpi::Staging& staging_of(muster_staging* staging) {
    const mpi::Staging& open = *need(staging, "staging").shared;
    usable(open.communicator());
    return open;
}

mpi::QueueLimits limits_of(const muster_queue_limits& given) {
    if (std::isnan(given.seconds) || given.seconds < 0) {
        fail(Fault::usage, "cannot wait for {} seconds", given.seconds);
    }
    const mpi::QueueLimits usual;
    return {.bytes = given.bytes == 0 ? usual.bytes : given.bytes,
            .steps = given.steps == 0 ? usual.steps : given.steps,
            .timeout = given.seconds == 0 ? usual.timeout : Seconds(given.seconds)};
}

}  // namespace

muster_status muster_staging_open(muster_staging** staging, int role, MPI_Comm job) {
    return guard([&] {
        muster_staging*& place = cleared(staging);
        if (role != MUSTER_WRITER && role != MUSTER_READER) {
            fail(Fault::usage, "{} is no role in staging", role);
        }
        using Role = mpi::Staging::Role;
        place = new muster_staging{
            std::make_shared<mpi::Staging>(role == MUSTER_WRITER ? Role::writer : Role::reader, usable(job))};
    });
}

muster_status muster_staging_communicator(muster_staging* staging, MPI_Comm* communicator) {
    return guard([&] { need(communicator, "place for the communicator") = staging_of(staging).communicator(); });
}

muster_status muster_staging_has_partners(muster_staging* staging, int* has_partners) {
    return guard([&] { need(has_partners, "place for the answer") = staging_of(staging).has_partners() ? 1 : 0; });
}

muster_status muster_staging_writer(muster_staging* staging, muster_writer** writer,
                                    const muster_writer_options* options) {
    return guard([&] {
        muster_writer*& place = cleared(writer);
        array::Writer opened = staging_of(staging).open_writer(writer_options(options));
        place = new muster_writer{.staging = staging->shared, .writer = std::move(opened)};
    });
}

muster_status muster_staging_reader(muster_staging* staging, muster_reader** reader,
                                    const muster_queue_limits* limits) {
    return guard([&] {
        muster_reader*& place = cleared(reader);
        array::StepReader opened = staging_of(staging).open_reader(limits_of(or_defaults(limits)));
        place = new muster_reader{.staging = staging->shared, .steps = std::move(opened)};
    });
}

muster_status muster_staging_close(muster_staging** staging) {
    return guard([&] { take(staging, "staging"); });
}

muster_status muster_measure_clock(MPI_Comm communicator, muster_log* log) {
    return guard([&] { mpi::measure_clock(usable(communicator), need(log, "log").writer); });
}

muster_status muster_merge_logs(MPI_Comm communicator, muster_log* log, const char* path, int overwrite) {
    return guard([&] {
        mpi::merge_logs(usable(communicator), need(log, "log").writer, need_text(path, "path"),
                        overwrite_of(overwrite));
    });
}

muster_status muster_staging_open_f(muster_staging** staging, int role, MPI_Fint job) {
    return muster_staging_open(staging, role, from_fortran(job));
}

muster_status muster_staging_communicator_f(muster_staging* staging, MPI_Fint* communicator) {
    return guard(
        [&] { need(communicator, "place for the communicator") = MPI_Comm_c2f(staging_of(staging).communicator()); });
}

muster_status muster_measure_clock_f(MPI_Fint communicator, muster_log* log) {
    return muster_measure_clock(from_fortran(communicator), log);
}

muster_status muster_merge_logs_f(MPI_Fint communicator, muster_log* log, const char* path, int overwrite) {
    return muster_merge_logs(from_fortran(communicator), log, path, overwrite);
}
