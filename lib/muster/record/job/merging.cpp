#include <muster/record/job/merging.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace muster::record {
namespace {

constexpr int merge_tag = 1;

// One end of a rank's way to the helper of rank 0.
class Relay {
public:
    Relay(MPI_Comm all, int rank, Helper& helper) : all_(all), rank_(rank), helper_(&helper) {}

    bool order(Order order, std::string_view details) {
        if (rank_ == 0) {
            return helper_->order(order, details);
        }
        const std::string packet = static_cast<char>(order) + std::string(details);
        char answer = 0;
        PMPI_Sendrecv(packet.data(), static_cast<int>(packet.size()), MPI_CHAR, 0, merge_tag, &answer, 1, MPI_CHAR, 0,
                      merge_tag, all_, MPI_STATUS_IGNORE);
        return answer != 0;
    }

    /// On rank 0, until `sender` has ordered the merge for its own part.
    void pass_on(int sender) {
        std::string packet(largest_packet, '\0');
        for (Order order = Order::offer; order != Order::merge;) {
            MPI_Status status;
            int size = 0;
            PMPI_Recv(packet.data(), static_cast<int>(packet.size()), MPI_CHAR, sender, merge_tag, all_, &status);
            PMPI_Get_count(&status, MPI_CHAR, &size);
            order = size > 0 ? static_cast<Order>(packet[0]) : Order::merge;
            const bool answer =
                order == Order::merge || helper_->order(order, std::string_view(packet).substr(1, size - 1));
            PMPI_Send(&answer, 1, MPI_CHAR, sender, merge_tag, all_);
        }
    }

private:
    MPI_Comm all_;
    int rank_;
    Helper* helper_;
};

// A log that cannot be read arrives short, and the merge says so.
void offer_log(Relay& relay, const std::string& path) {
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    LogFile log;
    if (struct stat status{};
        ::fstat(file, &status) == 0 && ::pread(file, log.first_bytes.data(), log.first_bytes.size(), 0) > 0) {
        log.size = static_cast<std::uint64_t>(status.st_size);
    }
    if (!relay.order(Order::offer, std::string(bytes_of(log)) + path)) {
        std::string piece(largest_packet - 1, '\0');
        for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(::read(file, piece.data(), piece.size()))) > 0;) {
            relay.order(Order::piece, std::string_view(piece).substr(0, size));
        }
    }
    ::close(file);
}

// Without spinning, so that the merge has the cores.
void wait_for_all(MPI_Comm all) {
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI_Ibarrier(all, &request);
    for (int is_done = 0; PMPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0;) {
        ::usleep(1000);
    }
}

}  // namespace

void merge_logs(MPI_Comm all, Helper& helper, const std::string& own_log) {
    int rank = 0;
    int size = 0;
    PMPI_Comm_rank(all, &rank);
    PMPI_Comm_size(all, &size);
    Relay relay(all, rank, helper);
    offer_log(relay, own_log);
    for (int sender = 1; rank == 0 && sender < size; ++sender) {
        relay.pass_on(sender);
    }
    relay.order(Order::merge, {});
    wait_for_all(all);
}

}  // namespace muster::record
