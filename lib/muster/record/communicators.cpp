#include <muster/record/communicators.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace muster::record {
namespace {

std::vector<trace::Rank> world_ranks(MPI_Comm handle, int (*group_of)(MPI_Comm, MPI_Group*)) {
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Group world = MPI_GROUP_NULL;
    int size = 0;
    group_of(handle, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(group, &size);
    std::vector<int> own(size);
    std::iota(own.begin(), own.end(), 0);
    std::vector<trace::Rank> ranks = own;
    if (handle != MPI_COMM_WORLD) {
        PMPI_Group_translate_ranks(group, size, own.data(), world, ranks.data());
    }
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    std::ranges::replace(ranks, MPI_UNDEFINED, trace::unknown);
    return ranks;
}

trace::RankList list_of(std::vector<trace::Rank> ranks) {
    std::erase(ranks, trace::unknown);
    return trace::RankList(ranks);
}

std::string digest(const std::string& text) { return fmt::format("{:012x}", std::hash<std::string>()(text) >> 16U); }

std::string groups_of(const Communicator& communicator) {
    return digest(communicator.definition.members.text() + "|" + communicator.definition.remote.text());
}

std::string child_key(const Communicator& parent, std::uint64_t count, const Communicator& child) {
    return fmt::format("{}/{}@{}", parent.definition.key, count, child.definition.members.lowest());
}

}  // namespace

Communicators::Communicators(trace::LogWriter& writer) : writer_(&writer) {
    const CommunicatorPointer world = describe(MPI_COMM_WORLD);
    world->definition.key = "world";
    world->id = trace::LogWriter::world();
    by_handle_ = {{MPI_COMM_WORLD, world}, {MPI_COMM_NULL, nullptr}};
}

CommunicatorPointer Communicators::describe(MPI_Comm handle) {
    auto communicator = std::make_shared<Communicator>();
    trace::Communicator& definition = communicator->definition;
    int is_inter = 0;
    PMPI_Comm_test_inter(handle, &is_inter);
    PMPI_Comm_rank(handle, &communicator->own_rank);
    communicator->peers = world_ranks(handle, PMPI_Comm_group);
    definition.members = list_of(communicator->peers);
    if (is_inter != 0) {
        communicator->is_inter = true;
        communicator->peers = world_ranks(handle, PMPI_Comm_remote_group);
        definition.remote = list_of(communicator->peers);
        if (!definition.remote.empty() && definition.remote.lowest() < definition.members.lowest()) {
            std::swap(definition.members, definition.remote);
        }
    }
    return communicator;
}

void Communicators::define(MPI_Comm handle, const CommunicatorPointer& communicator, const std::string& key) {
    // A chain of copies would otherwise make ever longer keys.
    constexpr std::size_t longest_key = 100;
    communicator->definition.key = key.size() > longest_key ? "deep-" + digest(key) : key;
    communicator->id = writer_->add_communicator(communicator->definition);
    forget(handle);
    by_handle_[handle] = communicator;
}

const CommunicatorPointer& Communicators::look_up(MPI_Comm handle) {
    if (!by_handle_.contains(handle)) {
        // Its making was not seen, so members may meet it in any order: all with the same groups count as one.
        const CommunicatorPointer stray = describe(handle);
        const std::string key =
            handle == MPI_COMM_SELF ? fmt::format("self@{}", stray->peers[0]) : "other-" + groups_of(*stray);
        if (const auto [known, is_new] = strays_.emplace(key, stray); is_new) {
            define(handle, stray, key);
        } else {
            by_handle_[handle] = known->second;
        }
    }
    last_handle_ = handle;
    last_ = by_handle_[handle];
    return last_;
}

void Communicators::derive(MPI_Comm parent, MPI_Comm child) {
    const CommunicatorPointer from = find(parent);
    const std::uint64_t count = from->children++;
    if (child != MPI_COMM_NULL) {
        const CommunicatorPointer made = describe(child);
        define(child, made, child_key(*from, count, *made));
    }
}

void Communicators::duplicate(MPI_Comm parent, MPI_Comm child) {
    const CommunicatorPointer from = find(parent);
    const auto made = std::make_shared<Communicator>();
    made->definition = from->definition;
    made->own_rank = from->own_rank;
    made->peers = from->peers;
    define(child, made, child_key(*from, from->children++, *made));
}

void Communicators::found(const std::string& origin, MPI_Comm child) {
    if (child != MPI_COMM_NULL) {
        const CommunicatorPointer made = describe(child);
        const std::string stem = origin + "-" + groups_of(*made);
        define(child, made, fmt::format("{}#{}", stem, founded_[stem]++));
    }
}

void Communicators::forget(MPI_Comm handle) {
    if (handle != MPI_COMM_NULL && handle != MPI_COMM_WORLD) {
        by_handle_.erase(handle);
    }
    last_handle_ = MPI_COMM_NULL;
    last_ = nullptr;
}

}  // namespace muster::record
