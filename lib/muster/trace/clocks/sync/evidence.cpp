#include <muster/trace/clocks/sync/evidence.hpp>
#include <muster/trace/matching/spilling_matcher.hpp>

#include <algorithm>
#include <unordered_set>

namespace muster::trace::sync {
namespace {

struct Member {
    Rank rank;
    CommunicatorId communicator;
    std::uint64_t number;
    std::size_t members;
    bool waits;
    bool is_awaited;
    Bound own;
    Bound mapped;

    [[nodiscard]] InstanceKey instance() const { return {communicator, number}; }
    bool operator<(const Member& other) const {
        return std::tie(communicator, number, own.received, rank) <
               std::tie(other.communicator, other.number, other.own.received, other.rank);
    }
};

// All that a pass has to know of an event, unless it keeps the senders.
struct EventTime {
    Time time = 0;
};

template <class Place>
class Pass {
public:
    Pass(const Trace& trace, const ShiftPlan& plan, Bounds& bounds, PassOptions options, Evidence& evidence)
        : trace_(&trace),
          plan_(&plan),
          rules_(trace.definitions()),
          bounds_(&bounds),
          options_(options),
          evidence_(&evidence),
          matcher_(trace.context()),
          claim_(trace.context()),
          members_aside_(trace.context()) {
        for (const auto& [rank, span] : bounds.spans()) {
            ranks_.insert(rank);
        }
    }

    void run() {
        for_each_slice(
            trace_->context(), *trace_->read(), [&](const Slice& slice) { add(slice); }, trace_->event_count());
        if (lacks_members_ && options_.is_first) {
            trace_->context().note(
                "collectives are left out where the members of their communicator are unknown; "
                "in a table, only those whose comm is 'world' are known");
        }
        matcher_.finish(
            [&](const MessageKey& key, const End& send, const End& receive) { add_message(key, send, receive); },
            [](const MessageKey&, Kind, const End&) {});
        finish_instances();
    }

private:
    struct End {
        Time own;
        Place mapped;
    };
    struct Progress {
        std::uint64_t events = 0;
        Time floor = earliest_time;
    };

    static constexpr bool keeps_senders = std::is_same_v<Place, EventPlace>;

    [[nodiscard]] static Place place_of(const EventPlace& event) {
        if constexpr (keeps_senders) {
            return event;
        } else {
            return {event.time};
        }
    }

    void add(const Slice& slice) {
        for (const Run& run : slice.runs) {
            const auto found = plan_->find(run.location.rank);
            const auto map = [&](Time time) { return found == plan_->end() ? time : found->second.map(time); };
            const bool may_hold = found != plan_->end() && !found->second.table.keeps_order();
            Progress& progress = progress_[run.location];
            for (const Event& event : slice.events_of(run)) {
                const std::uint64_t ordinal = progress.events++;
                // Shifting holds an event at its predecessor's time, if it would come before that.
                progress.floor = may_hold ? std::max(progress.floor, map(event.time)) : progress.floor;
                if (is_message(event.kind())) {
                    add_end(
                        MessageKey::of(run.location.rank, event.kind(), slice.detail(event)), event.kind(),
                        {event.time, place_of({may_hold ? progress.floor : map(event.time), run.location, ordinal})});
                } else if (const auto part = event.kind() == Kind::collective
                                                 ? rules_.of(run.location.rank, slice, event)
                                                 : std::nullopt) {
                    const Time begin = begin_of(event, slice.detail(event));
                    add_member({run.location.rank,
                                part->instance.first,
                                part->instance.second,
                                part->members,
                                part->waits,
                                part->is_awaited,
                                {begin, event.time},
                                {map(begin), map(event.time)}});
                } else if (event.kind() == Kind::collective) {
                    lacks_members_ = lacks_members_ || rules_.lacks_members(slice.detail(event).communicator);
                }
            }
        }
        // Each may have an instance of its own.
        if (!claim_.try_hold(members_waiting_ * (sizeof(Member) + 96))) {
            put_members_aside();
        }
    }

    void put_members_aside() {
        for (const auto& [key, members] : std::exchange(instances_, {})) {
            std::ranges::for_each(members, [&](const Member& member) { members_aside_.add(member); });
        }
        members_waiting_ = 0;
        claim_.hold(0);
    }

    void finish_instances() {
        put_members_aside();
        std::map<InstanceKey, InstanceKey>& incomplete = evidence_->incomplete_collectives;
        std::vector<Member> members;
        for (const Member* next = members_aside_.next(); next != nullptr; members.clear()) {
            const InstanceKey key = next->instance();
            for (const std::size_t count = next->members;
                 next != nullptr && next->instance() == key && members.size() < count; next = members_aside_.next()) {
                members.push_back(*next);
            }
            if (members.size() == members.front().members) {
                add_instance(members);
            } else {
                const auto before = incomplete.extract({key.first, key.second - 1});
                incomplete.emplace(key, before ? before.mapped() : key);
            }
        }
    }

    // Says whether it is too early.
    bool weigh(Time awaited, Time time) {
        if (awaited > time) {
            evidence_->worst = std::max(evidence_->worst, distance(time, awaited));
        }
        return awaited > time;
    }

    void add_end(const MessageKey& key, Kind kind, const End& end) {
        if (ranks_.contains(kind == Kind::send ? key.receiver : key.sender)) {
            if (const std::optional<End> other = matcher_.match(key, kind, end)) {
                add_message(key, kind == Kind::send ? end : *other, kind == Kind::send ? *other : end);
            }
        }
    }

    void add_message(const MessageKey& key, const End& send, const End& receive) {
        ++evidence_->messages;
        evidence_->backward += static_cast<std::uint64_t>(weigh(send.mapped.time, receive.mapped.time));
        evidence_->longest_wait = std::max(evidence_->longest_wait, evidence_->worst);
        if (receive.mapped.time > send.mapped.time &&
            distance(send.mapped.time, receive.mapped.time) < static_cast<std::uint64_t>(evidence_->latency)) {
            evidence_->latency = receive.mapped.time - send.mapped.time;
        }
        if (options_.is_first) {
            bounds_->add(key.sender, key.receiver, {send.own, receive.own});
        }
        if constexpr (keeps_senders) {
            evidence_->senders->add({receive.mapped, send.mapped});
        }
    }

    void add_member(const Member& member) {
        const auto instance = instances_.try_emplace(member.instance()).first;
        instance->second.push_back(member);
        ++members_waiting_;
        if (instance->second.size() == member.members) {
            add_instance(instance->second);
            members_waiting_ -= member.members;
            instances_.erase(instance);
        }
    }

    // All pairs would be too many. Those with the lowest rank tie every clock to one, and those with the last to begin
    // and the first to end are the ones that the offsets so far come closest to breaking.
    void add_instance(std::span<const Member> members) {
        const Member* latest = nullptr;
        const Member* earliest = nullptr;
        for (const Member& member : members) {
            latest =
                member.is_awaited && (latest == nullptr || member.mapped.sent > latest->mapped.sent) ? &member : latest;
            earliest = member.waits && (earliest == nullptr || member.mapped.received < earliest->mapped.received)
                           ? &member
                           : earliest;
        }
        if (latest == nullptr || earliest == nullptr) {
            return;
        }
        evidence_->early_collectives +=
            static_cast<std::uint64_t>(weigh(latest->mapped.sent, earliest->mapped.received));
        const auto tie = [&](const Member& from, const Member& to) {
            if (from.is_awaited && to.waits) {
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
    PassOptions options_;
    Evidence* evidence_;
    std::unordered_map<Location, Progress, LocationHash> progress_;
    std::unordered_set<Rank> ranks_;
    bool lacks_members_ = false;
    SpillingMatcher<End> matcher_;
    /// Of the instances that wait for more members.
    Claim claim_;
    std::map<InstanceKey, std::vector<Member>> instances_;
    std::uint64_t members_waiting_ = 0;
    RecordSorter<Member> members_aside_;
};

}  // namespace

Evidence gather_evidence(const Trace& trace, const ShiftPlan& plan, Bounds& bounds, PassOptions options) {
    Evidence evidence;
    if (options.keeps_senders) {
        evidence.senders.emplace(trace.context());
        Pass<EventPlace>(trace, plan, bounds, options, evidence).run();
    } else {
        Pass<EventTime>(trace, plan, bounds, options, evidence).run();
    }
    return evidence;
}

}  // namespace muster::trace::sync
