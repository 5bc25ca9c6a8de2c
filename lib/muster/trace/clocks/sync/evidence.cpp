#include <muster/trace/clocks/sync/evidence.hpp>

#include <algorithm>

namespace muster::trace::sync {
namespace {

// The keys whose hashes have these low bits. Pairs that were whole before event `counted` are known already.
struct Share {
    std::uint64_t mask = 0;
    std::uint64_t bits = 0;
    std::uint64_t counted = 0;

    [[nodiscard]] bool has(std::uint64_t hash) const { return ((hash * 0x9E3779B97F4A7C15) >> 40U & mask) == bits; }
};

struct Member {
    Rank rank;
    Participation part;
    Bound own;
    Bound mapped;
};

class Pass {
public:
    Pass(const Trace& trace, const ShiftPlan& plan, Bounds& bounds, Evidence& evidence, std::vector<Share>& shares)
        : trace_(&trace),
          plan_(&plan),
          rules_(trace.definitions()),
          bounds_(&bounds),
          evidence_(&evidence),
          shares_(&shares),
          share_(shares.back()) {
        shares.pop_back();
        for (const auto& [rank, span] : bounds.spans()) {
            ranks_.insert(rank);
        }
    }

    void run() {
        for_each_slice(
            trace_->context(), *trace_->read(), [&](const Slice& slice) { add(slice); }, trace_->event_count());
        if (lacks_members_) {
            trace_->context().note(
                "collectives are left out where the members of their communicator are unknown; "
                "in a table, only those whose comm is 'world' are known");
        }
        matcher_.for_each_waiting(Kind::recv,
                                  [&](const MessageKey& key, const End&) { evidence_->lone_receives.insert(key); });
        for (const auto& [key, members] : instances_) {
            evidence_->incomplete_collectives.insert(key);
        }
    }

private:
    struct End {
        Time own;
        Time mapped;
    };

    static std::uint64_t hash_of(const InstanceKey& key) { return key.second * 1'000'003 + key.first; }

    void add(const Slice& slice) {
        is_new_ = events_ >= share_.counted;
        for (const Run& run : slice.runs) {
            const auto found = plan_->find(run.location.rank);
            const auto map = [&](Time time) { return found == plan_->end() ? time : found->second.map(time); };
            for (const Event& event : slice.events_of(run)) {
                if (is_message(event.kind())) {
                    add_end(MessageKey::of(run.location.rank, event.kind(), slice.detail(event)), event.kind(),
                            {event.time, map(event.time)});
                } else if (const auto part = event.kind() == Kind::collective
                                                 ? rules_.of(run.location.rank, slice, event)
                                                 : std::nullopt) {
                    const Time begin = begin_of(event, slice.detail(event));
                    add_member({run.location.rank, *part, {begin, event.time}, {map(begin), map(event.time)}});
                } else if (event.kind() == Kind::collective) {
                    lacks_members_ = lacks_members_ || rules_.lacks_members(slice.detail(event).communicator);
                }
            }
        }
        events_ += slice.events.size();
        shed_load();
    }

    void shed_load() {
        constexpr std::uint64_t most_shares = 256;
        if (matcher_.memory() + members_waiting_ * 2 * sizeof(Member) <= trace_->context().memory / 2 ||
            share_.mask == most_shares - 1) {
            return;
        }
        shares_->push_back({share_.mask * 2 + 1, share_.bits + share_.mask + 1, std::max(events_, share_.counted)});
        share_.mask = shares_->back().mask;
        matcher_.forget([&](const MessageKey& key) { return !share_.has(MessageKeyHash()(key)); });
        std::erase_if(instances_, [&](const auto& instance) {
            const bool goes = !share_.has(hash_of(instance.first));
            members_waiting_ -= goes ? instance.second.size() : 0;
            return goes;
        });
    }

    // Says whether it is too early.
    bool weigh(Time awaited, Time time) {
        if (awaited > time) {
            evidence_->worst = std::max(evidence_->worst, distance(time, awaited));
        }
        return awaited > time;
    }

    void add_end(const MessageKey& key, Kind kind, const End& end) {
        if (!ranks_.contains(kind == Kind::send ? key.receiver : key.sender) || !share_.has(MessageKeyHash()(key))) {
            return;
        }
        if (const std::optional<End> other = matcher_.match(key, kind, end); other && is_new_) {
            const End& send = kind == Kind::send ? end : *other;
            const End& receive = kind == Kind::send ? *other : end;
            ++evidence_->messages;
            evidence_->backward += static_cast<std::uint64_t>(weigh(send.mapped, receive.mapped));
            evidence_->longest_wait = std::max(evidence_->longest_wait, evidence_->worst);
            bounds_->add(key.sender, key.receiver, {send.own, receive.own});
        }
    }

    void add_member(const Member& member) {
        if (!share_.has(hash_of(member.part.instance))) {
            return;
        }
        const auto instance = instances_.try_emplace(member.part.instance).first;
        instance->second.push_back(member);
        ++members_waiting_;
        if (instance->second.size() == member.part.members) {
            if (is_new_) {
                add_instance(instance->second);
            }
            members_waiting_ -= member.part.members;
            instances_.erase(instance);
        }
    }

    // All pairs would be too many. Those with the lowest rank tie every clock to one, and those with the last to begin
    // and the first to end are the ones that the offsets so far come closest to breaking.
    void add_instance(std::span<const Member> members) {
        const Member* latest = nullptr;
        const Member* earliest = nullptr;
        for (const Member& member : members) {
            latest = member.part.is_awaited && (latest == nullptr || member.mapped.sent > latest->mapped.sent) ? &member
                                                                                                               : latest;
            earliest = member.part.waits && (earliest == nullptr || member.mapped.received < earliest->mapped.received)
                           ? &member
                           : earliest;
        }
        if (latest == nullptr || earliest == nullptr) {
            return;
        }
        evidence_->early_collectives +=
            static_cast<std::uint64_t>(weigh(latest->mapped.sent, earliest->mapped.received));
        const auto tie = [&](const Member& from, const Member& to) {
            if (from.part.is_awaited && to.part.waits) {
                bounds_->add(from.rank, to.rank, {from.own.sent, to.own.received});
            }
        };
        const Member& lowest = *std::ranges::min_element(members, {}, &Member::rank);
        for (const Member& member : members) {
            tie(lowest, member);
            tie(member, lowest);
            tie(*latest, member);
            tie(member, *earliest);
            if (member.mapped.received > earliest->mapped.received) {
                evidence_->longest_wait =
                    std::max(evidence_->longest_wait, distance(earliest->mapped.received, member.mapped.received));
            }
        }
    }

    const Trace* trace_;
    const ShiftPlan* plan_;
    CollectiveRules rules_;
    Bounds* bounds_;
    Evidence* evidence_;
    std::vector<Share>* shares_;
    Share share_;
    std::unordered_set<Rank> ranks_;
    std::uint64_t events_ = 0;
    bool is_new_ = true;
    bool lacks_members_ = false;
    MessageMatcher<End> matcher_;
    std::map<InstanceKey, std::vector<Member>> instances_;
    std::uint64_t members_waiting_ = 0;
};

}  // namespace

Evidence gather_evidence(const Trace& trace, const ShiftPlan& plan, Bounds& bounds) {
    Evidence evidence;
    for (std::vector<Share> shares(1); !shares.empty();) {
        Pass(trace, plan, bounds, evidence, shares).run();
    }
    return evidence;
}

}  // namespace muster::trace::sync
