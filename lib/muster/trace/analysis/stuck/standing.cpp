#include <muster/trace/analysis/stuck/standing.hpp>

#include <muster/trace/analysis/stuck/call_replay.hpp>
#include <muster/trace/time.hpp>

#include <ranges>
#include <set>
#include <unordered_set>

namespace muster::trace {
namespace {

class Judge {
public:
    Judge(const Trace& trace, bool is_whole)
        : definitions_(&trace.definitions()),
          replay_(trace),
          ranks_(ranks_of(trace.definitions())),
          is_whole_(is_whole),
          end_(trace.summary() ? trace.summary()->total().last : 0),
          rank_quota_(trace.context(), "ranks", 1024) {
        if (replay_.has_paused) {
            trace.context().note("logging was paused, so only the calls that are open tell who waits for whom");
        }
    }

    std::vector<Standing> standings() {
        const std::vector<Rank> present = ranks_;
        rank_quota_.require(std::max<std::uint64_t>(definitions_->job_size, ranks_.size()));
        for (Rank rank = 0; rank < definitions_->job_size; ++rank) {
            if (!std::ranges::binary_search(present, rank)) {
                ranks_.push_back(rank);
            }
        }
        for (auto& [rank, own] : replay_.ranks) {
            match_open_needs(rank, own);
        }
        std::ranges::sort(ranks_);
        ranks_.erase(std::ranges::unique(ranks_).begin(), ranks_.end());
        std::vector<Standing> all;
        for (const Rank rank : ranks_) {
            const Fate without_events = !std::ranges::binary_search(present, rank) ? Fate::missing
                                        : is_whole_                                ? Fate::finished
                                                                                   : Fate::cut;
            const auto own = replay_.ranks.find(rank);
            all.push_back(own != replay_.ranks.end() ? standing_of(rank, own->second)
                                                     : Standing{.rank = rank, .fate = without_events});
        }
        wait_for_progress(all);
        return all;
    }

private:
    using Needs = std::vector<const Need*>;

    static void append(Needs& needs, const std::vector<Need>& more) {
        std::ranges::transform(more, std::back_inserter(needs), [](const Need& need) { return &need; });
    }

    // The balances of what `receiver` has been sent, by one sender or by any.
    auto sent_to(Rank receiver, Rank sender) {
        const auto from = [&](Rank to, Rank by) { return replay_.balances.lower_bound({to, by, 0, unknown}); };
        return sender == unknown ? std::ranges::subrange(from(receiver, unknown), from(receiver + 1, unknown))
                                 : std::ranges::subrange(from(receiver, sender), from(receiver, sender + 1));
    }

    // Gives the messages that are under way to the receives that are open, as MPI has.
    void match_open_needs(Rank rank, const CallReplay::OfRank& own) {
        Needs needs = needs_of_requests(own);
        for (const auto& [number, thread] : own.threads) {
            append(needs, thread.polled_messages.empty() ? thread.needs : thread.polled_messages);
        }
        std::ranges::sort(needs, {}, &Need::place);
        for (const Need* need : needs) {
            // Not every log states the size of its job.
            if (need->envelope.peer >= definitions_->job_size) {
                ranks_.push_back(need->envelope.peer);
            }
            if (need->kind == Kind::collective) {
                open_collectives_.insert({need->tally.get(), rank});
                if (need->envelope.peer != unknown && !is_member(need->envelope.peer, need->envelope.communicator)) {
                    joining_.insert(rank);
                }
            } else if (need->kind == Kind::recv && !replay_.has_paused) {
                match(rank, *need);
            }
        }
    }

    void match(Rank rank, const Need& receive) {
        const auto& [peer, tag, communicator] = receive.envelope;
        auto sent = sent_to(rank, peer);
        if (peer != unknown && tag != unknown) {
            const auto [first, last] = replay_.balances.equal_range({rank, peer, communicator, tag});
            sent = {first, last};
        }
        const auto found = std::ranges::find_if(sent, [&](const auto& entry) {
            return entry.second.unreceived > 0 && std::get<2>(entry.first) == receive.envelope.communicator &&
                   (receive.envelope.tag == unknown || std::get<3>(entry.first) == receive.envelope.tag);
        });
        if (found != sent.end()) {
            matched_.insert(&receive);
            if (--found->second.unreceived == 0) {
                replay_.balances.erase(found);
            }
        }
    }

    static Needs needs_of_requests(const CallReplay::OfRank& own) {
        Needs needs;
        for (const auto& [id, of_request] : own.requests) {
            append(needs, of_request);
        }
        return needs;
    }

    [[nodiscard]] const std::string& text_of(NameId name) const { return definitions_->names[name].text; }

    // Those that `rank` can name in a message, or with `both` all of an intercommunicator.
    SharedRanks members_of(CommunicatorId id, Rank rank, bool both) {
        const Communicator& on = definitions_->communicators[id];
        const bool is_remote = !both && !on.remote.among({&rank, 1}).empty();
        SharedRanks& known = members_[{id, both ? 0 : is_remote ? 1 : 2}];
        if (!known && on.key == "world") {
            known = std::make_shared<const std::vector<Rank>>(ranks_);
        } else if (!known) {
            std::vector<Rank> ranks =
                both || is_remote || on.remote.empty() ? on.members.among(ranks_) : std::vector<Rank>();
            std::ranges::copy(is_remote ? std::vector<Rank>() : on.remote.among(ranks_), std::back_inserter(ranks));
            std::ranges::sort(ranks);
            known = std::make_shared<const std::vector<Rank>>(std::move(ranks));
        }
        return known;
    }

    [[nodiscard]] bool is_member(Rank rank, CommunicatorId id) const {
        return !definitions_->communicators[id].members.among({&rank, 1}).empty();
    }

    SharedRanks absent_from(const Need& collective) {
        SharedRanks& known = absent_[{collective.tally.get(), replay_.has_paused ? 0 : collective.number}];
        if (!known) {
            std::vector<Rank> ranks = *members_of(collective.envelope.communicator, 0, true);
            std::erase_if(ranks, [&](Rank member) {
                const auto count = collective.tally->counts.find(member);
                return replay_.has_paused
                           ? open_collectives_.contains({collective.tally.get(), member})
                           : count != collective.tally->counts.end() && count->second >= collective.number;
            });
            known = std::make_shared<const std::vector<Rank>>(std::move(ranks));
        }
        return known;
    }

    // Null if the need is met.
    SharedRanks awaited_by(Rank rank, const Need& need) {
        const auto& [peer, tag, communicator] = need.envelope;
        if (need.kind == Kind::collective) {
            const SharedRanks absent = absent_from(need);
            // In MPI_Intercomm_create, a leader names that of the other group, and the others name theirs.
            const bool lacks_leader = peer != unknown && (is_member(peer, communicator) || !joining_.contains(peer));
            return !absent->empty() ? absent
                   : lacks_leader   ? std::make_shared<const std::vector<Rank>>(1, peer)
                                    : nullptr;
        }
        if (need.kind == Kind::send && !replay_.has_paused) {
            // A channel's first messages are taken first.
            const auto found = replay_.balances.find({peer, rank, communicator, tag});
            if (found == replay_.balances.end() || found->second.unreceived <= 0 ||
                need.number + found->second.unreceived < found->second.next_number) {
                return nullptr;
            }
        }
        return matched_.contains(&need) ? nullptr
               : peer == unknown        ? members_of(communicator, rank, false)
                                        : std::make_shared<const std::vector<Rank>>(1, peer);
    }

    static Needs needs_of(const CallReplay::OfRank& own, const CallReplay::Thread& thread, std::size_t depth,
                          const CallAttributes& call) {
        // The instants of a long run of polls name all that it asks for, with what its first one did.
        const bool has_polled = !thread.polled_requests.empty() || !thread.polled_messages.empty();
        Needs needs = call.unlisted > 0 && !has_polled ? needs_of_requests(own) : Needs();
        for (const std::uint64_t id : has_polled ? thread.polled_requests : ids_in(call.requests)) {
            if (const auto request = own.requests.find(id); request != own.requests.end()) {
                append(needs, request->second);
            }
        }
        append(needs, thread.polled_messages);
        for (const Need& need : thread.needs) {
            if (need.depth == depth && !has_polled) {
                needs.push_back(&need);
            }
        }
        std::ranges::sort(needs, {}, &Need::place);
        return needs;
    }

    // `may_need_less`: the log does not tell whether it needs them all.
    void find_waits(Standing& standing, const Needs& needs, bool may_need_less) {
        std::vector<std::pair<const Need*, SharedRanks>> unmet;
        for (const Need* need : needs) {
            if (SharedRanks ranks = awaited_by(standing.rank, *need)) {
                unmet.emplace_back(need, std::move(ranks));
            }
        }
        // A small message is sent without its receive, so a send is to blame only if nothing else is.
        const auto is_send = [](const auto& entry) { return entry.first->kind == Kind::send; };
        if (!std::ranges::all_of(unmet, is_send)) {
            std::erase_if(unmet, is_send);
        }
        if (unmet.empty()) {
            standing.awaited = needs.empty() ? Envelope() : needs.front()->envelope;
            met_[standing.rank] = needs;
            return;
        }
        const std::string& call = text_of(standing.call);
        standing.awaited = unmet.front().first->envelope;
        standing.waits_for_any = unmet.size() > 1 && (may_need_less || call.ends_with("any") || call.ends_with("some"));
        std::set<SharedRanks> lists;
        for (const auto& [need, ranks] : unmet) {
            lists.insert(ranks);
            standing.waits_for_any |= need->kind == Kind::recv && need->envelope.peer == unknown;
        }
        standing.waits_for = lists.size() == 1 ? *lists.begin() : joined(lists);
        if (unmet.front().first->kind == Kind::recv && !replay_.has_paused) {
            for (const auto& [channel, balance] : sent_to(standing.rank, standing.awaited.peer)) {
                if (balance.unreceived > 0 && !standing.unreceived) {
                    standing.unreceived = {std::get<1>(channel), std::get<3>(channel), std::get<2>(channel)};
                }
            }
        }
    }

    static SharedRanks joined(const std::set<SharedRanks>& lists) {
        std::set<Rank> all;
        for (const SharedRanks& list : lists) {
            all.insert(list->begin(), list->end());
        }
        return std::make_shared<const std::vector<Rank>>(all.begin(), all.end());
    }

    static void describe(Standing& standing, const OpenState& call) {
        const CallAttributes attributes = CallAttributes::of(call.attributes);
        standing.call = call.name;
        standing.site = attributes.site;
        standing.function = attributes.function;
    }

    // In the thread's innermost call. A handler of signals may have called MPI_Abort from within that.
    std::optional<Standing> in_call(Standing standing, const CallReplay::OfRank& own,
                                    const CallReplay::Thread& thread) {
        const std::span<const OpenState> open = thread.open->states();
        std::optional<std::size_t> depth;
        for (std::size_t at = 0; at < open.size(); ++at) {
            const bool aborts = text_of(open[at].name) == "MPI_Abort";
            standing.fate = aborts && standing.fate != Fate::crashed ? Fate::aborted : standing.fate;
            depth = replay_.is_call(open[at].name) && !(aborts && depth) ? at : depth;
        }
        if (!depth) {
            return std::nullopt;
        }
        describe(standing, open[*depth]);
        standing.is_in_call = true;
        standing.since = open[*depth].start;
        const CallAttributes call = CallAttributes::of(open[*depth].attributes);
        const bool polls_in_turn = thread.polled_requests.size() + thread.polled_messages.size() > 1 &&
                                   text_of(standing.call) != "MPI_Testall";
        const bool is_guess =
            call.unlisted > 0 && call.unlisted < own.requests.size() && thread.polled_requests.empty();
        find_waits(standing, needs_of(own, thread, *depth, call), polls_in_turn || is_guess);
        return standing;
    }

    // It waits for any rank, beside a first thread that has made calls since it began.
    static bool only_listens(const Standing& standing, const CallReplay::Thread& thread,
                             const CallReplay::Thread& first) {
        return &thread != &first && standing.waits_for_any && standing.awaited.peer == unknown &&
               standing.fate != Fate::aborted && first.last_left > thread.first_event;
    }

    Standing outside_mpi(Rank rank, const CallReplay::OfRank& own, const CallReplay::Thread& thread) const {
        Standing outside{.rank = rank,
                         .fate = own.has_finalized ? Fate::finished : own.fate.value_or(Fate::cut),
                         .cause = own.cause,
                         .since = thread.last_call.name != 0 ? thread.last_left : own.last_event,
                         .until = own.fate ? own.last_event : std::max(end_, own.last_event)};
        describe(outside, thread.last_call);
        return outside;
    }

    Standing standing_of(Rank rank, const CallReplay::OfRank& own) {
        // A thread may listen for the whole run, so one that waits for a certain rank tells more.
        const auto weight = [](const Standing& one) {
            return std::tuple(one.fate == Fate::aborted, one.waits_for && !one.waits_for_any);
        };
        const CallReplay::Thread& first = own.threads.begin()->second;
        const CallReplay::Thread* latest = &first;
        std::optional<Standing> chosen;
        for (const auto& [number, thread] : own.threads) {
            const std::optional<Standing> found =
                own.has_finalized ? std::nullopt : in_call(outside_mpi(rank, own, thread), own, thread);
            if (!found) {
                latest = thread.last_left > latest->last_left ? &thread : latest;
            } else if (!only_listens(*found, thread, first) && (!chosen || weight(*found) > weight(*chosen))) {
                chosen = found;
            }
        }
        Standing outside = outside_mpi(rank, own, *latest);
        if (!chosen && outside.fate == Fate::cut && is_whole_) {
            outside.fate = Fate::finished;
        } else if (own.is_paused && (outside.fate == Fate::running || outside.fate == Fate::killed)) {
            outside.fate = Fate::paused;
        }
        return chosen.value_or(outside);
    }

    // Most libraries move a large message only while both of its ranks are in MPI. One that left it only just before
    // the job ended has held nobody up.
    void wait_for_progress(std::vector<Standing>& all) {
        for (Standing& standing : all) {
            std::set<Rank> idle;
            for (const Need* need : standing.is_in_call && !standing.waits_for ? met_[standing.rank] : Needs()) {
                standing.has_partners = true;
                const auto peer = std::ranges::lower_bound(all, need->envelope.peer, {}, &Standing::rank);
                if (peer != all.end() && peer->rank == need->envelope.peer && !peer->is_in_call &&
                    (peer->fate != Fate::killed || peer->duration() > nanoseconds_per_second / 2)) {
                    idle.insert(peer->rank);
                }
            }
            if (!idle.empty()) {
                standing.waits_for = std::make_shared<const std::vector<Rank>>(idle.begin(), idle.end());
            }
        }
    }

    const Definitions* definitions_;
    CallReplay replay_;
    std::vector<Rank> ranks_;
    bool is_whole_;
    Time end_;
    Quota rank_quota_;
    std::unordered_set<const Need*> matched_;
    std::set<std::pair<const Tally*, Rank>> open_collectives_;
    /// The leaders that are in MPI_Intercomm_create.
    std::set<Rank> joining_;
    std::map<std::pair<CommunicatorId, int>, SharedRanks> members_;
    std::map<std::pair<const Tally*, std::uint64_t>, SharedRanks> absent_;
    /// The needs of the ranks whose partners have all done their part.
    std::map<Rank, Needs> met_;
};

}  // namespace

std::vector<Standing> standings_of(const Trace& trace, bool is_whole) { return Judge(trace, is_whole).standings(); }

}  // namespace muster::trace
