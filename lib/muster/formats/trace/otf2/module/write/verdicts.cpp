#include <muster/formats/trace/otf2/module/write/verdicts.hpp>

#include <muster/base/memory/record_sorter.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/trace/matching/series.hpp>

#include <atomic>

namespace muster::formats::otf2 {

namespace {

// Far from the counters and addresses that recorders use.
constexpr std::uint64_t first_added_request = std::uint64_t{0xFFFE} << 48U;

struct MessageEnd {
    trace::MessageKey key;
    std::uint64_t place;
    std::uint64_t posted_before;
    std::uint32_t track;
    bool sends;
    bool lacks_posting;

    // A channel's numbers descend, so that all which an end's verdict depends on has come before it.
    bool operator<(const MessageEnd& other) const {
        const trace::MessageKey& its = other.key;
        return std::tie(key.sender, key.receiver, key.tag, key.communicator, its.sequence, place) <
               std::tie(its.sender, its.receiver, its.tag, its.communicator, key.sequence, other.place);
    }
};

struct Ruling {
    Verdict verdict;
    std::uint64_t number;
    /// Unless it is a stand-in, it holds only if that channel turns out to need requests.
    std::uint64_t channel;
    std::uint32_t track;

    bool operator<(const Ruling& other) const {
        return std::tie(track, verdict.place, verdict.action, number) <
               std::tie(other.track, other.verdict.place, other.verdict.action, other.number);
    }
};

class Judge {
public:
    explicit Judge(const Context& context) : rulings_(context) {}

    /// The ends come in their order.
    void add(const MessageEnd& end) {
        if (key_ != end.key) {
            close_message();
            if (key_.channel() != end.key.channel()) {
                close_channel();
            }
            key_ = end.key;
        }
        std::optional<MessageEnd>& first = end.sends ? message_.send : message_.receive;
        channel_.lacks_postings = channel_.lacks_postings || end.lacks_posting;
        if (!first) {
            first = end;
            return;
        }
        message_.is_repeated = true;
        channel_.postings_disagree = channel_.postings_disagree || !end.sends;
        rule(end, Verdict::Action::stand_in);
    }

    /// Calls `visit` with the track and the verdict, by track and then by place.
    template <class Visit>
    void finish(const Visit& visit) {
        close_message();
        close_channel();
        while (const Ruling* ruling = rulings_.next()) {
            if (ruling->verdict.action == Verdict::Action::stand_in || needs_requests_[ruling->channel]) {
                visit(ruling->track, ruling->verdict);
            }
        }
    }

private:
    /// The first ends of the current number.
    struct Message {
        std::optional<MessageEnd> send;
        std::optional<MessageEnd> receive;
        bool is_repeated = false;
    };

    /// What the higher numbers of the current channel have shown.
    struct Channel {
        std::optional<std::uint64_t> earliest_send;
        std::optional<MessageEnd> earliest_receive;
        std::uint64_t earliest_posting = UINT64_MAX;
        bool has_overtaken = false;
        bool postings_disagree = false;
        bool lacks_postings = false;
        bool has_open_rulings = false;
    };

    void rule(const MessageEnd& at, Verdict::Action action, std::uint64_t request = 0) {
        channel_.has_open_rulings = channel_.has_open_rulings || action != Verdict::Action::stand_in;
        rulings_.add({{at.place, request, action}, key_.sequence, needs_requests_.size(), at.track});
    }

    // An end counts if it has its partner, or comes after all that could take it for one. But no order of records can
    // say that a number was sent out of turn, or used twice.
    void close_message() {
        const auto [send, receive, is_repeated] = std::exchange(message_, {});
        const bool is_late = send && channel_.earliest_send && *channel_.earliest_send < send->place;
        const bool is_spoilt = is_repeated || is_late;
        if (send && (is_spoilt || (!receive && channel_.earliest_receive))) {
            rule(*send, Verdict::Action::stand_in);
        }
        if (receive) {
            judge_receive(*receive, !is_spoilt && (send || !channel_.earliest_send));
        }
        if (send && !is_late) {
            channel_.earliest_send = send->place;
        }
    }

    void judge_receive(const MessageEnd& receive, bool counts) {
        const bool is_overtaken = channel_.earliest_receive && channel_.earliest_receive->place < receive.place;
        if (!counts) {
            rule(receive, Verdict::Action::stand_in);
        } else if (is_overtaken) {
            rule(*channel_.earliest_receive, Verdict::Action::post, first_added_request + receive.place);
            rule(receive, Verdict::Action::complete, first_added_request + receive.place);
        } else if (receive.posted_before > 0) {
            rule(receive, Verdict::Action::block);
        }
        const std::uint64_t posting = receive.place - receive.posted_before;
        channel_.postings_disagree = channel_.postings_disagree || posting > channel_.earliest_posting;
        channel_.earliest_posting = std::min(channel_.earliest_posting, posting);
        channel_.has_overtaken = channel_.has_overtaken || is_overtaken;
        if (!is_overtaken) {
            channel_.earliest_receive = receive;
        }
    }

    // Requests are added where the trace's own do not give the order.
    void close_channel() {
        if (const Channel channel = std::exchange(channel_, {}); channel.has_open_rulings) {
            needs_requests_.push_back(channel.postings_disagree || (channel.lacks_postings && channel.has_overtaken));
        }
    }

    RecordSorter<Ruling> rulings_;
    std::vector<bool> needs_requests_;
    trace::MessageKey key_;
    Message message_;
    Channel channel_;
};

// Whether each series of this rank lies on one thread, and counts from 0 in the order of its postings.
bool counts_plainly(const Draft& draft, trace::Rank rank, const std::atomic<bool>& is_worth_it) {
    struct Count {
        std::uint32_t next;
        std::uint32_t thread;
        std::uint64_t latest_posting;
    };
    PagedMap<trace::Series, Count> counts(draft.context);
    for (auto track = draft.tracks.lower_bound({.rank = rank});
         track != draft.tracks.end() && track->first.rank == rank; ++track) {
        const std::uint32_t thread = track->first.thread;
        Record record;
        for (Spool::Cursor records(draft.spool, *track->second.records); ByteReader* in = records.more();) {
            record.get_next(*in);
            if (!is_message(record.kind)) {
                continue;
            }
            Count& count = counts.at(trace::Series::of(rank, record.kind, record.detail), {.thread = thread});
            const std::uint64_t posting = record.place - record.posted_before;
            if (!is_worth_it || count.thread != thread || count.next++ != record.detail.number ||
                std::exchange(count.latest_posting, posting) > posting) {
                return false;
            }
        }
    }
    return true;
}

// Most traces do, and then no end needs a verdict. Each rank can tell by itself, which is far quicker than the sort.
bool all_count_plainly(const Draft& draft) {
    std::vector<trace::Rank> ranks;
    for (const auto& [location, track] : draft.tracks) {
        if (ranks.empty() || ranks.back() != location.rank) {
            ranks.push_back(location.rank);
        }
    }
    std::atomic<bool> all_do = true;
    parallel_for(draft.context, ranks.size(), [&](std::size_t index) {
        if (!counts_plainly(draft, ranks[index], all_do)) {
            all_do = false;
        }
    });
    return all_do;
}

void judge_ends(const Draft& draft, Judge& judge) {
    RecordSorter<MessageEnd> ends(draft.context);
    for (std::uint32_t number = 0; const auto& [location, track] : draft.tracks) {
        Record record;
        for (Spool::Cursor records(draft.spool, *track.records); ByteReader* in = records.more();) {
            record.get_next(*in);
            if (is_message(record.kind) && draft.pairing.channel_of(location.rank, record) == nullptr) {
                const bool sends = record.kind == trace::Kind::send;
                ends.add({.key = trace::MessageKey::of(location.rank, record.kind, record.detail),
                          .place = record.place,
                          .posted_before = record.posted_before,
                          .track = number,
                          .sends = sends,
                          .lacks_posting = !sends && record.has_request && !record.was_posted});
            }
        }
        ++number;
    }
    while (const MessageEnd* end = ends.next()) {
        judge.add(*end);
    }
}

}  // namespace

void judge_other_channels(Draft& draft) {
    if (!draft.pairing.has_other_channels() || (draft.pairing.is_full() && all_count_plainly(draft))) {
        return;
    }
    Judge judge(draft.context);
    judge_ends(draft, judge);
    std::vector<Track*> tracks;
    tracks.reserve(draft.tracks.size());
    for (auto& [location, track] : draft.tracks) {
        tracks.push_back(&track);
    }
    judge.finish([&](std::uint32_t track, const Verdict& verdict) {
        verdict.put(tracks[track]->verdicts->tail);
        draft.spool.settle(*tracks[track]->verdicts);
    });
}

}  // namespace muster::formats::otf2
