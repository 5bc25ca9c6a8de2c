#include <muster/trace/matching/spilling_matcher.hpp>
#include <muster/trace/query/messages.hpp>

#include <deque>

namespace muster::trace {
namespace {

struct End {
    Time time = 0;
    std::int64_t bytes = unknown;
    /// Its place in the queue, or among the ends that are sorted; 0 if it has none.
    std::uint64_t tag = 0;
    bool is_wanted = false;
    bool is_on_chosen_thread = false;
};

std::optional<MessageRow> join(const MessageKey& key, Kind later_kind, const End& later, const End& earlier) {
    if (!later.is_on_chosen_thread && !earlier.is_on_chosen_thread) {
        return std::nullopt;
    }
    const End& send = later_kind == Kind::send ? later : earlier;
    const End& receive = later_kind == Kind::send ? earlier : later;
    return MessageRow{
        .sent = send.time, .received = receive.time, .key = key, .bytes = send.bytes < 0 ? receive.bytes : send.bytes};
}

// An end in the window whose partner has not come is in doubt: that may lie ahead, before the window, or nowhere.
// The scan reads on and back by turns until it knows, and holds the later rows meanwhile. If too many ends wait, it
// pairs the rest by sorting.
class MessageScan {
public:
    MessageScan(Seeker& seeker, const Filter& filter)
        : seeker_(&seeker),
          filter_(&filter),
          ahead_(scan_window(seeker, {.first = filter.window.first})),
          known_from_(filter.window.first),
          knows_all_(known_from_ <= extent_of(seeker.trace()).first),
          claim_(seeker.trace().context()) {}

    void run(const std::function<bool(const MessageRow&)>& visit) {
        std::uint64_t visited = 0;
        while (true) {
            for (; !queue_.empty() && (knows_all_ || !queue_.front().in_doubt); queue_.pop_front(), ++first_tag_) {
                visited += queue_.front().row ? 1 : 0;
                if (queue_.front().row && !visit(*queue_.front().row)) {
                    return;
                }
            }
            if (queue_.empty() && has_passed_window_) {
                return;
            }
            if (is_overfull_ || !has_room_for(0)) {
                return knows_all_ ? sort_rest(0, visit) : start_again(visited, visit);
            }
            waited_ = queue_.empty() ? 0 : waited_;
            if (!queue_.empty() && (has_ended_ || waited_ > stride_)) {
                read_back();
            } else {
                read_on();
            }
        }
    }

private:
    static constexpr std::uint8_t sends_and_receives =
        1U << static_cast<unsigned>(Kind::send) | 1U << static_cast<unsigned>(Kind::recv);

    struct Entry {
        std::optional<MessageRow> row;
        bool in_doubt = false;
    };

    template <class Visit>
    void for_each_end(Slice& slice, const Window& window, const Visit& visit) const {
        Filter{.window = window, .kinds = sends_and_receives}.apply(slice);
        const RankSet& ranks = filter_->window.ranks;
        for (const Position at : time_order(slice)) {
            const Event& event = slice.events[at.event];
            const Detail& detail = slice.detail(event);
            const MessageKey key = MessageKey::of(slice.runs[at.run].location.rank, event.kind(), detail);
            if (key.can_match() && (ranks.contains(key.sender) || ranks.contains(key.receiver))) {
                visit(key, event,
                      End{.time = event.time,
                          .bytes = detail.bytes,
                          .is_on_chosen_thread = !filter_->threads || filter_->admits(slice.runs[at.run].location)});
            }
        }
    }

    bool has_room_for(std::uint64_t more) {
        return claim_.try_hold(matcher_.memory() + queue_.size() * sizeof(Entry) + more);
    }

    void start_again(std::uint64_t visited, const std::function<bool(const MessageRow&)>& visit) {
        matcher_ = {};
        queue_.clear();
        ahead_ = scan_window(*seeker_, {.last = filter_->window.last});
        from_ = earliest_time;
        sort_rest(visited, visit);
    }

    void sort_rest(std::uint64_t visited, const std::function<bool(const MessageRow&)>& visit) {
        struct Numbered {
            std::uint64_t tag;
            MessageRow row;
            bool operator<(const Numbered& other) const { return tag < other.tag; }
        };
        const Context& context = seeker_->trace().context();
        const Window& window = filter_->window;
        claim_.hold(0);
        SpillingMatcher<End> matcher(context, std::exchange(matcher_, {}));
        RecordSorter<Numbered> rows(context);
        const auto add = [&](const MessageKey& key, const End& send, const End& receive) {
            const End& later = send.tag > receive.tag ? send : receive;
            if (const std::optional<MessageRow> row = join(key, Kind::send, send, receive); row && later.is_wanted) {
                rows.add({later.tag, *row});
            }
        };
        std::uint64_t tag = first_tag_ + queue_.size();
        for (SlicePointer slice; (slice = ahead_.next()) && slice->first_time() <= window.last;) {
            for_each_end(*slice, {.first = from_, .last = window.last},
                         [&](const MessageKey& key, const Event& event, End end) {
                             end.tag = ++tag;
                             end.is_wanted = event.time >= window.first && filter_->admits(event.name);
                             if (const std::optional<End> other = matcher.match(key, event.kind(), end)) {
                                 event.kind() == Kind::send ? add(key, end, *other) : add(key, *other, end);
                             }
                         });
        }
        matcher.finish(add, [](const MessageKey&, Kind, const End&) {});
        for (std::uint64_t count = 0; const Numbered* next = rows.next();) {
            if (++count > visited && !visit(next->row)) {
                return;
            }
        }
    }

    Entry* settle(const End& end) {
        Entry* entry = end.tag < first_tag_ ? nullptr : &queue_[end.tag - first_tag_];
        if (entry != nullptr) {
            entry->in_doubt = false;
        }
        return entry;
    }

    void read_on() {
        const SlicePointer slice = ahead_.next();
        has_ended_ = !slice;
        has_passed_window_ = !slice || slice->last_time() > filter_->window.last;
        if (!slice) {
            return;
        }
        waited_ += slice->events.size();
        for_each_end(*slice, {.first = filter_->window.first}, [&](const MessageKey& key, const Event& event, End end) {
            const bool wanted = event.time <= filter_->window.last && filter_->admits(event.name);
            if (const std::optional<End> partner = matcher_.take_partner(key, event.kind())) {
                settle(*partner);
                if (wanted) {
                    queue_.push_back({.row = join(key, event.kind(), end, *partner)});
                }
            } else if (event.time <= filter_->window.last) {
                if (wanted && !knows_all_) {
                    end.tag = first_tag_ + queue_.size();
                    queue_.push_back({.in_doubt = true});
                }
                matcher_.add(key, event.kind(), end);
            }
        });
    }

    void read_back() {
        Window window{.last = known_from_ - 1};
        window.first = known_from_ = step_back(*seeker_, window, stride_);
        stride_ *= 2;
        waited_ = 0;
        // Among themselves first: a restarted job uses its numbers again.
        MessageMatcher<End> earlier;
        for (SliceScan scan = scan_window(*seeker_, window); const SlicePointer slice = scan.next();) {
            for_each_end(*slice, window, [&](const MessageKey& key, const Event& event, const End& end) {
                earlier.match(key, event.kind(), end);
            });
            if (!has_room_for(earlier.memory())) {
                is_overfull_ = true;
                return;
            }
        }
        knows_all_ = known_from_ <= extent_of(seeker_->trace()).first;
        for (const Kind kind : {Kind::send, Kind::recv}) {
            earlier.for_each_waiting(kind, [&](const MessageKey& key, const End& end) {
                const std::optional<End> later = matcher_.match(key, kind, end);
                if (Entry* entry = later ? settle(*later) : nullptr) {
                    entry->row = join(key, kind == Kind::send ? Kind::recv : Kind::send, *later, end);
                }
            });
        }
    }

    Seeker* seeker_;
    const Filter* filter_;
    SliceScan ahead_;
    Time known_from_;
    bool knows_all_;
    Claim claim_;
    bool is_overfull_ = false;
    /// Where `ahead_` has to start.
    Time from_ = filter_->window.first;
    bool has_passed_window_ = false;
    bool has_ended_ = false;
    std::uint64_t stride_ = std::uint64_t{1} << 14U;
    std::uint64_t waited_ = 0;
    MessageMatcher<End> matcher_;
    std::deque<Entry> queue_;
    std::uint64_t first_tag_ = 1;
};

}  // namespace

void scan_messages(Seeker& seeker, const Filter& filter, const std::function<bool(const MessageRow&)>& visit) {
    if (filter.window.first <= filter.window.last) {
        MessageScan(seeker, filter).run(visit);
    }
}

}  // namespace muster::trace
