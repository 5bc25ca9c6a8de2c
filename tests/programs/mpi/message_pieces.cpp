// Sends messages in pieces of 100 bytes, as those past 1 GiB are sent, and prints the size of each that arrives whole.

#include <muster/mpi/transport.hpp>

#include <cstdio>
#include <numeric>

int main(int argc, char** argv) {
    constexpr std::size_t piece = 100;
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    {
        muster::mpi::Outbox outbox(MPI_COMM_WORLD, 0, piece);
        for (const std::size_t size : {0, 1, 99, 100, 101, 300, 12345}) {
            muster::Bytes message(size);
            std::iota(message.begin(), message.end(), static_cast<std::uint8_t>(size));
            if (rank == 1) {
                outbox.post(0, message);
            } else if (muster::mpi::receive(MPI_COMM_WORLD, 1, 0, piece) == message) {
                std::printf("%zu\n", size);
            }
        }
    }
    MPI_Finalize();
}
