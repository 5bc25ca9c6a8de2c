#include <mpi/job_options.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/base/threads/parallel.hpp>

#include <fmt/format.h>

#include <ctime>
#include <thread>

namespace muster::cli {
namespace {

void print_usage(std::clock_t cpu_time, mpi::Traffic traffic, std::uint64_t memory) {
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    constexpr int columns = 3;
    using Row = std::array<std::uint64_t, columns>;
    const Row own{static_cast<std::uint64_t>(cpu_time), traffic.bytes_sent, memory};
    std::vector<Row> all(rank == 0 ? size : 0);
    MPI_Gather(own.data(), columns, MPI_UINT64_T, all.data(), columns, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    for (std::size_t process = 0; process < all.size(); ++process) {
        fmt::print(stderr, "{}{}\t{:.3f}\t{}\t{}\n",
                   process == 0 ? "process\tcpu_seconds\tbytes_sent\tmemory_bytes\n" : "", process,
                   static_cast<double>(all[process][0]) / CLOCKS_PER_SEC, all[process][1], all[process][2]);
    }
}

}  // namespace

void add_writing_option(Invocation& call, mpi::Writing& writing) {
    call.option("--write", "collective|independent", "How MPI-IO is called (default: independent)",
                [&writing](const std::string& text) {
                    writing = static_cast<mpi::Writing>(parse_choice(text, "--write", {"collective", "independent"}));
                });
}

void share_cpus(Context& context, MPI_Comm communicator) {
    MPI_Comm node = MPI_COMM_NULL;
    int neighbours = 1;
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    if (context.threads == 0) {
        context.threads =
            std::clamp(std::thread::hardware_concurrency() / static_cast<unsigned>(neighbours), 1U, thread_count({}));
    }
}

JobOptions::JobOptions(Invocation& call) : context_(&call.context()), output_(call), verify_(call) {
    call.flag("--usage", reports_usage_, "Print each process's CPU time, bytes sent and memory to standard error");
}

void JobOptions::run(formats::Half half, const std::function<mpi::Traffic(const mpi::Output&)>& work) {
    share_cpus(*context_, MPI_COMM_WORLD);
    const std::clock_t start = std::clock();
    const mpi::Traffic traffic = work(verify_.applied_to(output_, half));
    if (reports_usage_) {
        print_usage(std::clock() - start, traffic, context_->high_water());
    }
}

}  // namespace muster::cli
