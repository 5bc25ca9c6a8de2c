#include <muster/trace/analysis/stuck/call_replay.hpp>

#include <muster/trace/recorded.hpp>

namespace muster::trace {

CallReplay::CallReplay(const Trace& trace)
    : definitions_(&trace.definitions()),
      open_quota_(quota_for_following(trace.context())),
      entry_quota_(trace.context(), "open requests, collectives and channels with unmatched messages", 320) {
    for (const Name& name : definitions_->names) {
        const std::string_view text = name.text;
        const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
        if (text.starts_with("MPI_")) {
            roles_.push_back(text.starts_with("MPI_Init") && text != "MPI_Initialized" ? Role::init
                             : text == "MPI_Finalize"                                  ? Role::finalize
                             : text.starts_with("MPI_Test") || text == "MPI_Iprobe" || text == "MPI_Improbe" ||
                                     text == "MPI_Request_get_status"
                                 ? Role::polling
                             : has("ecv") || has("robe") ? Role::receiving
                                                         : Role::other_call);
        } else {
            // A table keeps no categories.
            constexpr std::array own{recorded::ended_name, recorded::running_name, recorded::paused_name,
                                     recorded::resumed_name};
            const auto place = static_cast<std::size_t>(std::ranges::find(own, text) - own.begin());
            roles_.push_back(place < own.size() ? static_cast<Role>(place + 1) : Role::none);
        }
    }
    for_each_slice(
        trace.context(), *trace.read(),
        [this](const Slice& slice) {
            for (const Position at : time_order(slice)) {
                add(slice.runs[at.run].location, slice, slice.events[at.event]);
            }
            drop_even_tallies();
            open_quota_.require(open_.weight());
            entry_quota_.require(entries_ + balances.size());
        },
        trace.event_count());
}

void CallReplay::add(Location location, const Slice& slice, const Event& event) {
    OfRank& own = ranks[location.rank];
    Thread& thread = own.threads[location.thread];
    thread.open = thread.open != nullptr ? thread.open : &open_.of(location);
    own.last_event = event.time;
    thread.first_event = std::min(thread.first_event, event.time);
    if (event.kind() == Kind::enter) {
        return enter(location.rank, own, thread, event, slice.attributes(event));
    }
    const CallAttributes attributes = CallAttributes::of(slice.attributes(event));
    for (const std::uint64_t request : ids_in(attributes.completed)) {
        end_request(own, request);
    }
    if (event.kind() == Kind::leave && attributes.is_recovered) {
        thread.recovered.push_back(event.name);
    } else if (event.kind() == Kind::leave) {
        leave(own, thread, event.name, event.time);
    } else if (event.kind() == Kind::instant) {
        add_instant(location.rank, own, thread, event.name, attributes);
    } else if (is_communication(event.kind())) {
        if (attributes.request && event.kind() != Kind::send) {
            end_request(own, *attributes.request);
        }
        add_message(location.rank, own, thread, event.kind(), slice.detail(event));
    }
}

void CallReplay::enter(Rank rank, OfRank& own, Thread& thread, const Event& event, ByteView bytes) {
    for (const NameId name : std::exchange(thread.recovered, {})) {
        leave(own, thread, name, event.time);
    }
    if (roles_[event.name] == Role::init && (own.fate || own.has_finalized)) {
        // The job has been started again.
        for (auto& [number, other] : own.threads) {
            while (!other.open->states().empty()) {
                leave(own, other, other.open->states().back().name, event.time);
            }
        }
        own.requests.clear();
        own.fate.reset();
        own.is_paused = own.has_finalized = false;
        balances.clear();
        tallies_.clear();
    }
    thread.open->enter(
        {.start = event.time, .name = event.name, .attributes = Bytes(is_call(event.name) ? bytes : ByteView())});
    thread.request.reset();
    if (is_call(event.name)) {
        post(rank, own, thread, event.name, CallAttributes::of(bytes));
    }
}

void CallReplay::leave(OfRank& own, Thread& thread, NameId name, Time time) {
    const std::optional<std::size_t> depth = thread.open->find(name);
    if (!depth) {
        return;
    }
    OpenState left = thread.open->remove(*depth);
    while (!thread.needs.empty() && thread.needs.back().depth >= *depth) {
        thread.needs.pop_back();
    }
    thread.request.reset();
    if (is_call(name)) {
        forget_polls(thread);
        thread.last_call = std::move(left);
        thread.last_left = time;
        own.has_finalized = own.has_finalized || roles_[name] == Role::finalize;
    }
}

std::optional<Envelope> CallReplay::envelope_of(const CallAttributes& call) const {
    const std::vector<Communicator>& all = definitions_->communicators;
    const auto found = std::ranges::lower_bound(all, call.comm, {}, &Communicator::key);
    if (call.comm.empty() || found == all.end() || found->key != call.comm) {
        return std::nullopt;
    }
    return Envelope{call.peer, call.tag, static_cast<CommunicatorId>(found - all.begin())};
}

void CallReplay::add_poll(Thread& thread, const CallAttributes& poll) {
    for (const std::uint64_t id : ids_in(poll.requests)) {
        thread.polled_requests.push_back(id);
        ++entries_;
    }
    if (const std::optional<Envelope> envelope = envelope_of(poll)) {
        thread.polled_messages.push_back({.envelope = *envelope, .place = ++places_});
        ++entries_;
    }
}

void CallReplay::forget_polls(Thread& thread) {
    entries_ -= thread.polled_requests.size() + thread.polled_messages.size();
    thread.polled_requests.clear();
    thread.polled_messages.clear();
}

void CallReplay::post(Rank rank, OfRank& own, Thread& thread, NameId name, const CallAttributes& call) {
    thread.request = call.request;
    if (call.request) {
        end_request(own, *call.request);
    }
    const std::optional<Envelope> envelope = envelope_of(call);
    if (!envelope) {
        return;
    }
    Need need{.envelope = *envelope};
    if (roles_[name] != Role::receiving && roles_[name] != Role::polling) {
        std::shared_ptr<Tally>& tally = tallies_[{need.envelope.communicator, name}];
        need.kind = Kind::collective;
        need.tally = tally = tally ? tally : std::make_shared<Tally>();
        need.number = ++tally->counts[rank];
        entries_ += static_cast<std::uint64_t>(need.number == 1);
    }
    add_need(own, thread, call.request, std::move(need));
}

void CallReplay::add_instant(Rank rank, OfRank& own, Thread& thread, NameId name, const CallAttributes& attributes) {
    switch (roles_[name]) {
        case Role::ended:
            own.fate = !attributes.signal.empty() ? Fate::crashed : attributes.status ? Fate::exited : Fate::killed;
            own.cause = attributes.status ? std::to_string(*attributes.status) : std::string(attributes.signal);
            return;
        case Role::running:
            own.fate = Fate::running;
            return;
        case Role::paused:
        case Role::resumed:
            has_paused = true;
            own.is_paused = roles_[name] == Role::paused;
            return;
        case Role::polling:
            return add_poll(thread, attributes);
        default:
            // It starts a persistent request, or it ends a request.
            post(rank, own, thread, name, attributes);
    }
}

void CallReplay::add_message(Rank rank, OfRank& own, Thread& thread, Kind kind, const Detail& detail) {
    if (kind == Kind::collective || detail.peer == unknown) {
        return;
    }
    const MessageKey key = MessageKey::of(rank, kind, detail);
    const auto entry = balances.try_emplace({key.receiver, key.sender, key.communicator, key.tag}).first;
    Balance& balance = entry->second;
    balance.unreceived += kind == Kind::send ? 1 : -1;
    if (kind == Kind::send) {
        balance.next_number = std::max(balance.next_number, detail.number + 1);
        add_need(own, thread, std::exchange(thread.request, std::nullopt),
                 {.kind = kind, .envelope = {detail.peer, detail.tag, detail.communicator}, .number = detail.number});
    }
    if (balance.unreceived == 0) {
        balances.erase(entry);
    }
}

void CallReplay::add_need(OfRank& own, Thread& thread, std::optional<std::uint64_t> request, Need need) {
    need.place = ++places_;
    if (request) {
        own.requests[*request].push_back(std::move(need));
        ++entries_;
    } else if (const auto open = thread.open->states(); !open.empty() && is_call(open.back().name)) {
        // No call of MPI has more, but another program's log may put any number of sends into one state.
        constexpr std::size_t most = 2;
        need.depth = open.size() - 1;
        if (thread.needs.size() < most || thread.needs.end()[-std::ptrdiff_t{most}].depth != need.depth) {
            thread.needs.push_back(std::move(need));
        }
    }
}

void CallReplay::end_request(OfRank& own, std::uint64_t request) {
    if (const auto ended = own.requests.extract(request)) {
        entries_ -= ended.mapped().size();
    }
}

// A job may make ever new communicators. Where all members have entered a call equally often, counting can start anew.
void CallReplay::drop_even_tallies() {
    if (tallies_.size() < next_sweep_) {
        return;
    }
    std::erase_if(tallies_, [this](const auto& entry) {
        const Communicator& on = definitions_->communicators[entry.first.first];
        const auto& counts = entry.second->counts;
        const bool is_even =
            counts.size() == on.members.size() + on.remote.size() &&
            std::ranges::all_of(counts, [&](const auto& count) { return count.second == counts.begin()->second; });
        entries_ -= is_even ? counts.size() : 0;
        return is_even;
    });
    next_sweep_ = 2 * tallies_.size() + 64;
}

}  // namespace muster::trace
