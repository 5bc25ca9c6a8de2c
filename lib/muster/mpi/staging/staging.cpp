#include <muster/mpi/staging/stage.hpp>

#include <muster/base/fail.hpp>
#include <muster/mpi/staging/supply.hpp>

#include <unistd.h>

#include <csignal>
#include <fstream>

namespace muster::mpi {
namespace {

// Equal for processes to which a process id means the same: one running kernel, and one namespace of it.
std::uint64_t pid_space() {
    std::string boot;
    std::getline(std::ifstream("/proc/sys/kernel/random/boot_id"), boot);
    const std::uint64_t space = status_of("/proc/self/ns/pid").identity.inode;
    return boot.empty() || space == 0 ? 0 : std::hash<std::string>()(boot) + space;
}

struct Member {
    std::uint64_t pid_space;
    int pid;
    Staging::Role role;
};

}  // namespace

struct Staging::State {
    Role role;
    MPI_Comm own = MPI_COMM_NULL;
    std::shared_ptr<StageLink> link;
    /// Their process ids.
    std::vector<int> local_partners;
};

Staging::Staging(Role role, MPI_Comm job) : state_(std::make_unique<State>(State{.role = role})) {
    MPI_Comm all = MPI_COMM_NULL;
    // The others may be long in coming, and a blocking call would spin meanwhile.
    complete([&](MPI_Request& request) { MPI_Comm_idup(job, &all, &request); });
    int size = 0;
    MPI_Comm_size(all, &size);
    MPI_Comm_split(all, static_cast<int>(role), 0, &state_->own);
    const Member self{.pid_space = pid_space(), .pid = ::getpid(), .role = role};
    std::vector<Member> members(size);
    MPI_Allgather(&self, sizeof self, MPI_BYTE, members.data(), sizeof self, MPI_BYTE, all);
    std::vector<int> writers;
    std::vector<int> readers;
    for (int rank = 0; const Member& member : members) {
        (member.role == Role::writer ? writers : readers).push_back(rank++);
        if (member.role != role && member.pid_space == self.pid_space && self.pid_space != 0) {
            state_->local_partners.push_back(member.pid);
        }
    }
    if (writers.empty() || readers.empty()) {
        MPI_Comm_free(&all);
    } else {
        state_->link = StageLink::join(role, all, state_->own, std::move(writers), std::move(readers));
    }
}

Staging::~Staging() {
    if (int is_finalised = 0; MPI_Finalized(&is_finalised), is_finalised == 0) {
        if (state_->link) {
            state_->link->leave();
        }
        MPI_Comm_free(&state_->own);
    }
}

MPI_Comm Staging::communicator() const { return state_->own; }

bool Staging::has_partners() const { return state_->link != nullptr; }

const std::shared_ptr<StageLink>& Staging::link(Role role) const {
    if (role != state_->role) {
        fail(Fault::usage, "this process has the other role in staging");
    }
    if (!has_partners()) {
        throw Error(Fault::usage, fmt::format("this job has no {}", role == Role::writer ? "readers" : "writers"),
                    "start both at once, as in: mpirun -n 64 ./sim : -n 4 muster-mpi array stage -o run.mar");
    }
    return state_->link;
}

array::StepReader Staging::open_reader(const QueueLimits& limits, const Context& context) const {
    StageLink& own = *link(Role::reader);
    if (int level = 0; MPI_Query_thread(&level), level < MPI_THREAD_MULTIPLE && own.readers() > 1) {
        const Error error(Fault::usage,
                          "staging: several readers need MPI_THREAD_MULTIPLE, to serve each other while they compute",
                          "start MPI with MPI_Init_thread");
        own.leave("several readers cannot serve each other without threads");
        throw Error(error);
    }
    return {std::make_unique<StageSupply>(context, state_->link, limits), context};
}

void Staging::give_up(const std::string& reason) const {
    if (has_partners()) {
        link(Role::reader)->leave(reason);
    }
}

void Staging::outlive_local_partners() const {
    Backoff backoff(forever);
    for (const int pid : state_->local_partners) {
        while (::kill(pid, 0) == 0) {
            backoff.pause();
        }
    }
}

}  // namespace muster::mpi
