#include <muster/record/rank/communicators.hpp>

#include <cstdio>
#include <numeric>

namespace muster::record {
namespace {

using Ranks = std::vector<trace::Rank>;

Ranks world_ranks(MPI_Group group, bool is_world = false) {
    MPI_Group world = MPI_GROUP_NULL;
    int size = 0;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(group, &size);
    std::vector<int> own(size);
    std::iota(own.begin(), own.end(), 0);
    Ranks ranks = own;
    if (!is_world) {
        PMPI_Group_translate_ranks(group, size, own.data(), world, ranks.data());
    }
    PMPI_Group_free(&world);
    std::ranges::replace(ranks, MPI_UNDEFINED, trace::unknown);
    return ranks;
}

Ranks world_ranks(MPI_Comm handle, int (*group_of)(MPI_Comm, MPI_Group*)) {
    MPI_Group group = MPI_GROUP_NULL;
    group_of(handle, &group);
    Ranks ranks = world_ranks(group, handle == MPI_COMM_WORLD);
    PMPI_Group_free(&group);
    return ranks;
}

GroupsPointer with_lowest(Groups groups) {
    groups.lowest = (groups.is_inter ? groups.local : groups.peers)[groups.own_rank];
    for (const Ranks* ranks : {&groups.peers, &groups.local}) {
        for (const trace::Rank rank : *ranks) {
            groups.lowest = rank != trace::unknown ? std::min(groups.lowest, rank) : groups.lowest;
        }
    }
    return std::make_shared<const Groups>(std::move(groups));
}

// This job's ranks of both groups, first those that have the lowest.
std::pair<Ranks, Ranks> known_ranks(const Groups& groups) {
    std::pair both(groups.peers, groups.local);
    std::erase(both.first, trace::unknown);
    std::erase(both.second, trace::unknown);
    if (std::ranges::count(both.second, groups.lowest) > 0) {
        std::swap(both.first, both.second);
    }
    return both;
}

CommunicatorPointer pointer_to(Communicator made) { return {std::make_unique<Communicator>(std::move(made))}; }

std::string digest_of(const Groups& groups) {
    const auto [members, remote] = known_ranks(groups);
    return digest(digest(bytes_of_all(members)) + digest(bytes_of_all(remote)));
}

}  // namespace

std::string digest(std::string_view bytes) {
    std::array<char, 16> digits{};
    static_cast<void>(
        std::snprintf(digits.data(), digits.size(), "%012zx", std::hash<std::string_view>()(bytes) >> 16U));
    return digits.data();
}

GroupsPointer Groups::of(MPI_Comm handle) {
    int is_inter = 0;
    if (handle == MPI_COMM_NULL || handle == MPI_Comm{} || PMPI_Comm_test_inter(handle, &is_inter) != MPI_SUCCESS) {
        return nullptr;
    }
    Groups groups{.is_inter = is_inter != 0, .peers = world_ranks(handle, PMPI_Comm_group)};
    PMPI_Comm_rank(handle, &groups.own_rank);
    if (groups.is_inter) {
        groups.local = std::exchange(groups.peers, world_ranks(handle, PMPI_Comm_remote_group));
    }
    return with_lowest(std::move(groups));
}

GroupsPointer Groups::of_members(MPI_Group group) {
    int own_rank = MPI_UNDEFINED;
    if (group == MPI_GROUP_NULL || group == MPI_Group{} || PMPI_Group_rank(group, &own_rank) != MPI_SUCCESS ||
        own_rank == MPI_UNDEFINED) {
        return nullptr;
    }
    return with_lowest({.own_rank = own_rank, .peers = world_ranks(group)});
}

Communicators::Communicators(Journal& journal) : journal_(&journal) {
    by_handle_[MPI_COMM_WORLD] =
        pointer_to(Communicator{.key = "world", .id = count_, .groups = Groups::of(MPI_COMM_WORLD)});
}

const CommunicatorPointer& Communicators::look_up(MPI_Comm handle) {
    const auto known = by_handle_.find(handle);
    last_handle_ = handle;
    last_ = known != by_handle_.end() ? known->second : nullptr;
    return last_;
}

void Communicators::assign(MPI_Comm handle, CommunicatorPointer communicator) {
    by_handle_[handle] = std::move(communicator);
    look_up(handle);
}

void Communicators::forget(MPI_Comm handle, const CommunicatorPointer& communicator) {
    if (find(handle) == communicator) {
        by_handle_.erase(handle);
        look_up(handle);
    }
}

void Communicators::log(const Communicator& communicator, trace::CommunicatorId like) {
    const auto [members, remote] = like == 0 ? known_ranks(*communicator.groups) : std::pair<Ranks, Ranks>();
    ++count_;
    journal_->add(
        {.type = Type::communicator},
        journal::Groups{.like = like,
                        .members = static_cast<std::uint32_t>(members.size()),
                        .remote = static_cast<std::uint32_t>(remote.size()),
                        .key_size = static_cast<std::uint32_t>(communicator.key.size())},
        std::string(bytes_of_all(members)).append(bytes_of_all(remote)) + communicator.key + communicator.name);
}

CommunicatorPointer Communicators::define(const std::string& key, const GroupsPointer& groups,
                                          trace::CommunicatorId like) {
    // A chain of copies would otherwise make ever longer keys.
    constexpr std::size_t longest_key = 100;
    auto made = pointer_to(Communicator{
        .key = key.size() > longest_key ? "deep-" + digest(key) : key, .id = count_ + 1, .groups = groups});
    log(*made, like);
    return made;
}

CommunicatorPointer Communicators::derive(Communicator& parent, const GroupsPointer& groups) {
    const std::string stem = parent.key + "/" + std::to_string(parent.children++) + "@";
    return groups ? define(stem + std::to_string(groups->lowest), groups, groups == parent.groups ? parent.id : 0)
                  : nullptr;
}

CommunicatorPointer Communicators::found(const std::string& origin, const GroupsPointer& groups) {
    const std::string stem = origin + "-" + digest_of(*groups);
    return define(stem + "#" + std::to_string(founded_[stem]++), groups, 0);
}

CommunicatorPointer Communicators::stray(MPI_Comm handle, const GroupsPointer& groups) {
    const std::string key =
        handle == MPI_COMM_SELF ? "self@" + std::to_string(groups->lowest) : "other-" + digest_of(*groups);
    CommunicatorPointer& known = strays_[key];
    known = known ? known : define(key, groups, 0);
    return known;
}

// A definition cannot be changed, but readers join those that have one key.
void Communicators::set_name(Communicator& communicator, std::string_view name) {
    if (communicator.name != name) {
        communicator.name = name;
        log(communicator, communicator.id);
    }
}

}  // namespace muster::record
