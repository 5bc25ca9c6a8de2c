// skewed-job MEMORY OUT: logs on clocks that are hours apart, and merges the logs before it ends.

#include <muster/mpi/logs.hpp>

#include <string>

int main(int argc, char** argv) {
    using namespace muster::trace;
    MPI_Init(&argc, &argv);
    LogOptions options{.memory = std::stoull(argv[1])};
    MPI_Comm_rank(MPI_COMM_WORLD, &options.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &options.job_size);
    const Time skew = Time{3'600'000'000'000} * options.rank;

    LogWriter log("", options);
    muster::mpi::measure_clock(MPI_COMM_WORLD, log, [&] { return now() + skew; });
    const NameId name = log.name("rank" + std::to_string(options.rank));
    for (int event = 0; event < 10'000; ++event) {
        const Time time = now();
        log.thread().instant(time + skew, name, Attributes().add("true", time));
    }
    muster::mpi::merge_logs(MPI_COMM_WORLD, log, argv[2]);
    MPI_Finalize();
}
