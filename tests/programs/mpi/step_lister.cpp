// step-lister [PATH... | --quit]: reads the steps of staged-job from these files, or else as its readers over MPI. Each
// prints its variables and, of a box of T that differs between the readers, the sum. With --quit it leaves after a
// step.

#include <muster/mpi/staging.hpp>

#include <iostream>
#include <numeric>
#include <sstream>

int main(int argc, char** argv) {
    using namespace muster::array;
    using muster::mpi::Staging;
    int threading = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threading);
    const bool quits = argc > 1 && std::string_view(argv[1]) == "--quit";
    int rank = 0;
    try {
        const Staging staging(Staging::Role::reader);
        MPI_Comm_rank(staging.communicator(), &rank);
        StepReader reader = argc > 1 && !quits ? StepReader({argv + 1, argv + argc}) : staging.open_reader();
        std::ostringstream text;
        bool has_waited = false;
        StepStatus status = StepStatus::ready;
        while ((status = reader.wait(std::chrono::milliseconds(20))) <= StepStatus::not_yet) {
            has_waited = has_waited || status == StepStatus::not_yet;
            if (status == StepStatus::ready && quits) {
                break;
            }
            if (status == StepStatus::ready) {
                const Reader& arrays = reader.arrays();
                text << "reader " << rank << ' ' << reader.step() << ' ' << arrays.variables().size() << ' '
                     << arrays.read("x", 0).as<int>().back();
                if (!arrays.steps("T").empty()) {
                    const auto cells = arrays.read("T", reader.step(), {{3 + rank, 100}, {690, 500}}).as<double>();
                    text << ' ' << std::fixed << std::reduce(cells.begin(), cells.end());
                }
                text << '\n';
            }
        }
        text << "reader " << rank << (status == StepStatus::ended ? " ended" : " lost") << (has_waited ? " waited" : "")
             << '\n';
        std::cout << text.str() << std::flush;
    } catch (const muster::Error& error) {
        std::cout << "reader " + std::to_string(rank) + " caught " + error.what() + '\n' << std::flush;
    }
    MPI_Finalize();
}
