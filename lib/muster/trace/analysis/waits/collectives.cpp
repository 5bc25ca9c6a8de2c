#include <muster/trace/analysis/waits/collectives.hpp>

#include <unordered_set>

namespace muster::trace::waits {
namespace {

bool belongs_to(const Member& first, const Member& member) {
    // The kernels of one collective end within this time of each other.
    constexpr std::uint64_t scatter = 1'000'000;
    return std::tie(first.is_kernel, first.group, first.series, first.number) ==
               std::tie(member.is_kernel, member.group, member.series, member.number) &&
           (first.number != unnumbered ||
            (member.call.from <= first.call.to && distance(first.call.to, member.call.to) <= scatter));
}

bool needs_all(Operation operation) {
    using enum Operation;
    return operation == barrier || operation == allgather || operation == alltoall || operation == allreduce ||
           operation == reduce_scatter;
}

std::int64_t place_in(const RankList& list, Rank rank) {
    std::int64_t before = 0;
    for (const auto& [first, stride, count] : list.ranges()) {
        const std::int64_t steps = stride != 0 ? (std::int64_t{rank} - first) / stride : 0;
        if (steps >= 0 && steps < count && first + steps * stride == rank) {
            return before + steps;
        }
        before += count;
    }
    return before + rank;
}

bool blocks(const Member& member) { return member.posting.time >= member.call.from; }

// For a member that needs only the root, or nobody. Long messages, and trees, may still hold it until others come.
void add_rooted(const Member& member, const Posting& needed, const Member& latest, Dependencies& dependencies) {
    dependencies.add(member.call, needed, WaitKind::collective);
    if (blocks(member) && blocks(latest)) {
        dependencies.add_if_held(member.call, needed.time, latest.call, WaitKind::collective);
    }
}

}  // namespace

void Collectives::resolve(Dependencies& dependencies) {
    std::vector<Member> members;
    std::unordered_set<Rank> ranks;
    for (const Member* next = members_.next(); next != nullptr; members.clear()) {
        const Member first = *next;
        for (; next != nullptr && belongs_to(first, *next) && ranks.insert(next->rank).second; next = members_.next()) {
            members.push_back(*next);
        }
        std::ranges::for_each(members, [&](const Member& member) { ranks.erase(member.rank); });
        if (members.size() > 1) {
            resolve(members, dependencies);
        } else if (first.is_kernel) {
            ++lone_kernels;
        }
    }
}

void Collectives::resolve_scan(std::vector<Member>& members, Dependencies& dependencies) const {
    const RankList& order = definitions_->communicators[members.front().group].members;
    std::vector<std::pair<std::int64_t, const Member*>> places;
    for (const Member& member : members) {
        places.emplace_back(place_in(order, member.rank), &member);
    }
    std::ranges::sort(places);
    Posting last;
    for (const auto& [place, member] : places) {
        dependencies.add(member->call, last, WaitKind::collective);
        last = member->posting.time > last.time ? member->posting : last;
    }
}

void Collectives::resolve(std::vector<Member>& members, Dependencies& dependencies) {
    using enum Operation;
    const Member first = members.front();
    const auto posted = [](const Member& member) { return member.posting.time; };
    std::ranges::sort(members, {},
                      [](const Member& member) { return std::pair(member.posting.time, ~member.call.line); });
    const Posting last = members.back().posting;
    const bool all_meet = needs_all(first.operation) && last.time <= first.call.to;
    if (first.is_guessed && needs_all(first.operation) && !all_meet) {
        ++doubtful;
        return;
    }
    ++found;
    const Time binding = std::ranges::max(members, {}, &Member::binding_begin).binding_begin;
    early += static_cast<std::uint64_t>(std::ranges::any_of(
        members, [&](const Member& member) { return member.has_to_wait && member.call.to < binding; }));
    if (first.operation == scan || first.operation == exscan) {
        return resolve_scan(members, dependencies);
    }
    const auto root = std::ranges::find_if(members, [](const Member& member) { return member.rank == member.root; });
    const bool from_root = first.operation == broadcast || first.operation == scatter;
    const bool to_root = first.operation == reduce || first.operation == gather;
    for (const Member& member : members) {
        if (all_meet && blocks(member)) {
            dependencies.add_meeting(member.call, last, 2 * first.group + (first.is_kernel ? 2 : 1));
            continue;
        }
        // One that came only after it had gone was not needed.
        const auto later = std::ranges::upper_bound(members, member.call.to, {}, posted);
        const Member& latest = later != members.begin() ? later[-1] : member;
        if (member.root == unknown || !(from_root || (to_root && member.root != member.rank))) {
            dependencies.add(member.call, latest.posting, WaitKind::collective);
        } else {
            add_rooted(member, from_root && root != members.end() ? root->posting : Posting(), latest, dependencies);
        }
    }
}

}  // namespace muster::trace::waits
