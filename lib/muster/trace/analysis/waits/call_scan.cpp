#include <muster/trace/analysis/waits/call_scan.hpp>

#include <muster/base/memory/paged_map.hpp>
#include <muster/trace/analysis/name_kinds.hpp>
#include <muster/trace/analysis/rank_order.hpp>
#include <muster/trace/analysis/waits/call_roles.hpp>
#include <muster/trace/analysis/waits/requests.hpp>
#include <muster/trace/clocks/sync/collectives.hpp>
#include <muster/trace/open_states.hpp>

namespace muster::trace::waits {
namespace {

// A longer gap between two polls is work.
constexpr std::uint64_t longest_polling_gap = 1'000'000;
constexpr ActivityId unnamed = Activities::in_no_state;

std::uint64_t count_of(const Trace& trace, Kind kind) {
    return trace.summary()->kinds.at(static_cast<std::size_t>(kind));
}

// What holds a thread's events: its innermost call of MPI, or else its innermost state.
struct Holder {
    ActivityId activity = unnamed;
    Role role = Role::none;
    /// Of an open state: it lies within a call, and is none itself.
    bool is_hidden = false;

    [[nodiscard]] std::uint64_t tag() const {
        return activity | static_cast<std::uint64_t>(role) << 32U | (is_hidden ? std::uint64_t{1} << 40U : 0);
    }
    [[nodiscard]] static Holder of(const OpenState& state) {
        return {static_cast<ActivityId>(state.tag), static_cast<Role>(state.tag >> 32U & 0xFFU), state.tag >> 40U != 0};
    }
};

struct Track {
    StateStack* open = nullptr;
    Line* line = nullptr;
    LineId number = 0;
    std::size_t open_calls = 0;
    bool has_started_up = false;
    bool has_shut_down = false;
    Time last = 0;

    // Of the stretch that goes on.
    Holder holder;
    Time since = 0;
    /// When it last had a message, a collective or a completion.
    std::optional<Time> communicated;
    std::vector<OpenSend> sends;
    /// The request that a send which comes next belongs to.
    std::optional<std::uint64_t> request;
    /// The communicator of a call that is collective, unless an event of its own says more.
    std::optional<CommunicatorId> guessed;
    /// It is a poll that has returned with nothing, and the next call may go on with it.
    std::optional<Time> poll_end;

    /// The last probe since it has received.
    CallSpan probe;

    [[nodiscard]] CallSpan span_until(Time time) const { return {since, time, number, holder.activity}; }
};

struct CallSeries {
    Rank rank;
    CommunicatorId communicator;
    NameId name;

    auto operator<=>(const CallSeries&) const = default;
};

class CallScan {
public:
    CallScan(const Trace& trace, History& history, Messages& messages, Collectives& collectives)
        : definitions_(&trace.definitions()),
          history_(&history),
          messages_(&messages),
          collectives_(&collectives),
          rules_(trace.definitions()),
          guesses_collectives_(count_of(trace, Kind::collective) == 0),
          world_(communicator_with("world").value_or(0)),
          quota_(quota_for_following(trace.context())),
          requests_(trace.context(), messages),
          counts_(trace.context()) {
        std::ranges::transform(definitions_->names, std::back_inserter(roles_), role_of);
    }

    void add(const Slice& slice) {
        std::vector<Track*> tracks;
        for (const Run& run : slice.runs) {
            tracks.push_back(&track_of(run.location, slice.events[run.begin].time));
            tracks.back()->last = slice.events[run.end - 1].time;
        }
        for_each_in_rank_order(slice, [&](std::size_t run, std::span<const Event> events) {
            Track& track = *tracks[run];
            for (const Event& event : events) {
                add(track, slice, event);
            }
        });
        quota_.require(open_.weight());
    }

    void finish(Time end) {
        for (auto& [location, track] : tracks_) {
            settle_poll(track);
            // A call that never returns has no known wait.
            track.guessed.reset();
            const Time last = track.open->states().empty() ? track.last : end;
            close(track, last);
            track.line->end = std::max(track.has_shut_down ? track.line->end : last, track.line->begin);
        }
        requests_.finish();
    }

private:
    Track& track_of(Location location, Time first) {
        Track& track = tracks_[location];
        if (track.line == nullptr) {
            track.open = &open_.of(location);
            track.number = history_->add_line(location);
            track.line = &history_->lines.back();
            track.since = track.line->begin = first;
        }
        return track;
    }

    [[nodiscard]] std::optional<CommunicatorId> communicator_with(std::string_view key) const {
        const std::vector<Communicator>& all = definitions_->communicators;
        const auto found = std::ranges::lower_bound(all, key, {}, &Communicator::key);
        return found != all.end() && found->key == key ? std::optional<CommunicatorId>(found - all.begin())
                                                       : std::nullopt;
    }

    void add(Track& track, const Slice& slice, const Event& event) {
        if (event.kind() == Kind::enter) {
            enter(track, slice, event);
        } else if (event.kind() == Kind::leave) {
            leave(track, slice, event);
        } else if (is_communication(event.kind())) {
            communicate(track, slice, event);
        } else if (event.kind() == Kind::instant && roles_[event.name] != Role::none) {
            add_instant(track, roles_[event.name], CallAttributes::of(slice.attributes(event)), event.time);
        }
    }

    // Ends the stretch, and begins another with the same holder. Work in no state is called `otherwise`.
    void close(Track& track, Time time, ActivityId otherwise = unnamed) {
        if (!track.sends.empty()) {
            for (OpenSend& send : track.sends) {
                send.end.call = track.holder.role != Role::immediate ? track.span_until(time) : CallSpan();
                messages_->add(send.key, Kind::send, send.end);
            }
            track.sends.clear();
        }
        if (track.guessed) {
            add_guessed_collective(track, time);
        }
        const ActivityId activity = is_outside_run(track)              ? Activities::start_up
                                    : track.holder.activity == unnamed ? otherwise
                                                                       : track.holder.activity;
        track.line->add(std::exchange(track.since, time), time, activity,
                        is_call(track.holder.role) || track.communicated.has_value());
        track.communicated.reset();
    }

    static bool is_outside_run(const Track& track) {
        return track.has_shut_down || track.holder.role == Role::start_up;
    }

    void show_innermost(Track& track) {
        const std::span<const OpenState> open = track.open->states();
        track.holder = open.empty() ? Holder() : Holder::of(open.back());
        // It has outlasted the call around it.
        if (track.holder.is_hidden && track.open_calls == 0) {
            track.holder = {.activity = history_->activities.of(open.back().name)};
        }
    }

    void settle_poll(Track& track) {
        if (track.poll_end) [[unlikely]] {
            close(track, *std::exchange(track.poll_end, std::nullopt));
            show_innermost(track);
        }
    }

    // A program may poll for a while, and then block. But one poll before a stretch of work is no waiting.
    static bool goes_on_waiting(const Track& track, Role next, Time time) {
        const std::uint64_t gap = distance(*track.poll_end, time);
        const bool blocks = next == Role::wait || next == Role::probe;
        return gap <= longest_polling_gap &&
               (is_poll(next) || (blocks && gap <= distance(track.since, *track.poll_end)));
    }

    void enter(Track& track, const Slice& slice, const Event& event) {
        const Role role = is_call(roles_[event.name]) ? roles_[event.name] : Role::none;
        if (track.open_calls > 0 && role == Role::none) {
            return track.open->enter({.start = event.time,
                                      .name = event.name,
                                      .tag = Holder{track.holder.activity, track.holder.role, true}.tag()});
        }
        if (event.detail_number() == 0) {
            begin_state(track, event, {history_->activities.of(event.name), role});
            track.guessed = role == Role::collective && guesses_collectives_ ? std::optional(world_) : std::nullopt;
            return;
        }
        const CallAttributes call = CallAttributes::of(slice.attributes(event));
        begin_state(track, event, {history_->activities.of(event.name, call), role});
        if (call.request) {
            post(track, *call.request, event.time);
        } else if (role == Role::collective && guesses_collectives_) {
            track.guessed = communicator_with(!call.comm.empty()           ? call.comm
                                              : !call.communicator.empty() ? call.communicator
                                                                           : "world")
                                .value_or(0);
        } else if (role == Role::other_call && !call.comm.empty()) {
            // The recorder names the communicator of all that is collective, such as MPI_Comm_split or MPI-IO.
            track.guessed = call.comm == "world" ? world_ : communicator_with(call.comm);
        }
    }

    void begin_state(Track& track, const Event& event, Holder state) {
        if (track.poll_end && goes_on_waiting(track, state.role, event.time)) {
            track.poll_end.reset();
            track.holder.role = state.role;
        } else {
            settle_poll(track);
            const bool is_unnamed = track.holder.activity == unnamed && event.time > track.since;
            close(track, event.time, is_unnamed ? history_->activities.before(state.activity) : unnamed);
            track.holder = state;
        }
        track.open->enter({.start = event.time, .name = event.name, .tag = state.tag()});
        track.open_calls += static_cast<std::size_t>(is_call(state.role));
        track.request.reset();
        if (state.role == Role::shut_down && !std::exchange(track.has_shut_down, true)) {
            track.line->end = event.time;
        }
    }

    void leave(Track& track, const Slice& slice, const Event& event) {
        const std::optional<std::size_t> position = track.open->find(event.name);
        if (!position) {
            return;
        }
        settle_poll(track);
        const Holder state = Holder::of(track.open->remove(*position));
        if (state.is_hidden && track.open_calls > 0) {
            return;
        }
        const Role role = state.is_hidden ? Role::none : state.role;
        track.open_calls -= static_cast<std::size_t>(is_call(role));
        if (event.detail_number() != 0 && is_call(role)) {
            for (const std::uint64_t id : ids_in(CallAttributes::of(slice.attributes(event)).completed)) {
                static_cast<void>(complete(track, id, event.time));
            }
        }
        if (role == Role::probe || role == Role::polling_probe) {
            track.probe = track.span_until(event.time);
        }
        if (is_poll(role) && !track.communicated && track.open_calls == 0) {
            track.poll_end = event.time;
            return;
        }
        close(track, event.time);
        show_innermost(track);
        if (role == Role::start_up) {
            // A job that is started again goes on in the same line.
            track.line->begin = std::exchange(track.has_started_up, true) ? track.line->begin : event.time;
            track.has_shut_down = false;
        }
    }

    void post(Track& track, std::uint64_t id, Time time) {
        const Posting posting{is_call(track.holder.role) ? track.since : time, track.number};
        requests_.post(track.line->location.rank, id, posting).probe = track.probe;
        track.request = id;
    }

    Requests::Request complete(Track& track, std::uint64_t id, Time time) {
        const Requests::Request request = requests_.take(track.line->location.rank, id);
        if (request.send && is_call(track.holder.role)) {
            track.sends.push_back(*request.send);
        } else {
            requests_.give_up(request);
        }
        track.communicated = is_call(track.holder.role) ? time : track.communicated;
        return request;
    }

    void add_instant(Track& track, Role role, const CallAttributes& attributes, Time time) {
        if (!attributes.request) {
            return;
        }
        settle_poll(track);
        if (role == Role::posts_request || role == Role::immediate) {
            post(track, *attributes.request, time);
        } else {
            static_cast<void>(complete(track, *attributes.request, time));
        }
    }

    // Outside the calls of MPI, nothing tells where waiting begins. It is taken to begin with the state, or after the
    // last message in that; and in no state, there is none.
    void begin_own_stretch(Track& track, Time begin, bool is_known) {
        if (track.holder.activity == unnamed || is_known) {
            close(track, std::max({track.since, begin, track.communicated.value_or(begin)}));
        } else if (track.communicated) {
            close(track, *track.communicated);
        }
    }

    void communicate(Track& track, const Slice& slice, const Event& event) {
        settle_poll(track);
        const Detail& detail = slice.detail(event);
        if (!is_call(track.holder.role)) {
            begin_own_stretch(track, sync::begin_of(event, detail), detail.lead > 0);
        }
        track.communicated = event.time;
        track.guessed.reset();
        const std::optional<std::uint64_t> request =
            detail.attributes_size > 0 ? CallAttributes::of(slice.attributes(event)).request : std::nullopt;
        const Requests::Request completed =
            request && event.kind() != Kind::send ? complete(track, *request, event.time) : Requests::Request();
        // It still takes its partner, but in start-up and shut-down nobody waits.
        const bool counts = !is_outside_run(track);
        track.line->communicates = track.line->communicates || counts;
        if (event.kind() == Kind::collective) {
            counts ? add_collective(track, slice, event) : void();
        } else if (const MessageKey key = MessageKey::of(track.line->location.rank, event.kind(), detail); !counts) {
            messages_->add(key, event.kind(), {.time = event.time});
        } else if (event.kind() == Kind::send) {
            add_send(track, key, event.time, request ? request : std::exchange(track.request, std::nullopt));
        } else {
            messages_->bare_receives +=
                static_cast<std::uint64_t>(track.holder.activity == unnamed && detail.lead == 0);
            add_receive(track, key, event.time, completed);
        }
        if (track.holder.activity == unnamed) {
            close(track, event.time);
        }
    }

    void add_send(Track& track, const MessageKey& key, Time time, std::optional<std::uint64_t> request) {
        const OpenSend send{key, {.time = time, .posting = {track.since, track.number}}};
        if (request) {
            requests_.post(key.sender, *request, send.end.posting).send = send;
        } else if (constexpr std::size_t most = 1024; track.sends.size() < most) {
            track.sends.push_back(send);
        } else {
            messages_->add(key, Kind::send, send.end);
        }
    }

    void add_receive(Track& track, const MessageKey& key, Time time, const Requests::Request& request) {
        const bool is_posted = request.posting.time != earliest_time;
        const bool only_completes = track.holder.role == Role::wait || track.holder.role == Role::test;
        const Posting posting = is_posted || only_completes ? request.posting : Posting{track.since, track.number};
        const CallSpan probe = is_posted ? request.probe : std::exchange(track.probe, {});
        messages_->add(key, Kind::recv, {time, posting, track.span_until(time), probe});
    }

    void add_collective(const Track& track, const Slice& slice, const Event& event) {
        const Detail& detail = slice.detail(event);
        const Rank rank = track.line->location.rank;
        const Time begin = sync::begin_of(event, detail);
        const std::optional<sync::Participation> part = rules_.of(rank, slice, event);
        collectives_->add({.group = detail.communicator,
                           .number = detail.number,
                           .call = track.span_until(event.time),
                           .posting = {std::min(track.since, begin), track.number},
                           .binding_begin = part && part->is_awaited ? begin : earliest_time,
                           .rank = rank,
                           .root = detail.peer,
                           .operation = static_cast<Operation>(detail.variant),
                           .has_to_wait = part && part->waits});
    }

    void add_guessed_collective(Track& track, Time end) {
        const CallSeries series{track.line->location.rank, *std::exchange(track.guessed, std::nullopt),
                                history_->activities[track.holder.activity].name};
        if (is_outside_run(track)) {
            return;
        }
        track.line->communicates = true;
        collectives_->add({.group = series.communicator,
                           .series = series.name,
                           .number = counts_.at(series)++,
                           .call = track.span_until(end),
                           .posting = {track.since, track.number},
                           .rank = series.rank,
                           .operation = operation_of(mpi_call_of(definitions_->names[series.name])),
                           .is_guessed = true});
    }

    const Definitions* definitions_;
    History* history_;
    Messages* messages_;
    Collectives* collectives_;
    sync::CollectiveRules rules_;
    /// The trace has collectives only as states.
    bool guesses_collectives_;
    CommunicatorId world_;
    std::vector<Role> roles_;
    OpenStates open_;
    Quota quota_;
    std::map<Location, Track> tracks_;
    Requests requests_;
    PagedMap<CallSeries, std::uint64_t> counts_;
};

struct Backward : std::exception {};

}  // namespace

bool has_communication(const Trace& trace) {
    return count_of(trace, Kind::send) + count_of(trace, Kind::recv) + count_of(trace, Kind::collective) > 0 ||
           std::ranges::count(trace.definitions().names, Role::collective, role_of) > 0;
}

bool has_mpi_calls(const Trace& trace) { return std::ranges::any_of(trace.definitions().names, is_call, role_of); }

void scan_calls(const Trace& trace, History& history, Messages& messages, Collectives& collectives,
                bool stops_if_backward) {
    CallScan scan(trace, history, messages, collectives);
    const auto add = [&](const Slice& slice) {
        scan.add(slice);
        if (stops_if_backward && messages.backward > 0) {
            throw Backward();
        }
    };
    try {
        for_each_slice(trace.context(), *trace.read(), add, trace.event_count());
    } catch (const Backward&) {
        return;
    }
    scan.finish(trace.summary()->total().last);
    messages.finish();
}

}  // namespace muster::trace::waits
