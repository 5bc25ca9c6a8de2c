#include <muster/mpi/staging.hpp>

#include <muster/base/fail.hpp>
#include <muster/mpi/stage_supply.hpp>

namespace muster::mpi {

Staging::Staging(Role role, MPI_Comm job) : role_(role) {
    int size = 0;
    MPI_Comm_dup(job, &all_);
    MPI_Comm_size(all_, &size);
    MPI_Comm_split(job, static_cast<int>(role), 0, &own_);
    std::vector<Role> roles(size);
    MPI_Allgather(&role, 1, MPI_BYTE, roles.data(), 1, MPI_BYTE, all_);
    for (int rank = 0; rank < size; ++rank) {
        (roles[rank] == Role::writer ? writers_ : readers_).push_back(rank);
    }
}

Staging::~Staging() {
    if (int is_finalised = 0; MPI_Finalized(&is_finalised), is_finalised == 0) {
        MPI_Comm_free(&own_);
        MPI_Comm_free(&all_);
    }
}

Staging::Network Staging::network(Role role) const {
    if (role != role_) {
        fail(Fault::usage, "this process has the other role in staging");
    }
    if (!has_partners()) {
        throw Error(Fault::usage, fmt::format("this job has no {}", role == Role::writer ? "readers" : "writers"),
                    "start both at once, as in: mpirun -n 64 ./sim : -n 4 muster-mpi array stage -o run.mar");
    }
    Network network{.communicator = all_, .writers = writers_, .readers = readers_};
    MPI_Comm_rank(own_, &network.rank);
    return network;
}

array::StepReader Staging::open_reader(const QueueLimits& limits, const Context& context) const {
    auto supply = std::make_unique<StageSupply>(*this, limits);
    supply->answer_in_background();
    return {std::move(supply), context};
}

}  // namespace muster::mpi
