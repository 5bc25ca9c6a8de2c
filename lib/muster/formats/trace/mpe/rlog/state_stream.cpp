#include <muster/formats/trace/mpe/rlog/state_stream.hpp>

#include <muster/formats/trace/mpe/rlog/nester.hpp>

#include <queue>

namespace muster::formats::rlog {
namespace {

using trace::Time;

constexpr std::size_t least_read = 16;

class ChainCursor {
public:
    ChainCursor(const Log& log, const RankStates& states, const Chain& chain, std::size_t at_a_time)
        : log_(&log), is_in_store_(states.is_in_store), chain_(&chain), at_a_time_(at_a_time) {}

    /// To the first interval that ends at `time` or later. False if there is none.
    bool seek(Time time) {
        for (std::uint64_t high = time == trace::earliest_time ? 0 : chain_->count; next_index_ < high;) {
            const std::uint64_t middle = next_index_ + (high - next_index_) / 2;
            load(middle, 1);
            if (loaded_[0].end < time) {
                next_index_ = middle + 1;
            } else {
                high = middle;
            }
        }
        return refill();
    }
    [[nodiscard]] const Interval& current() const { return loaded_[position_]; }
    bool advance() { return ++position_ < loaded_.size() || refill(); }

private:
    bool refill() {
        if (next_index_ == chain_->count) {
            loaded_ = {};
            return false;
        }
        load(next_index_, at_a_time_);
        next_index_ += loaded_.size();
        position_ = 0;
        return true;
    }

    void load(std::uint64_t index, std::size_t most) {
        const auto after = std::ranges::upper_bound(chain_->spans, index, {}, &Chain::Span::first_index);
        const Chain::Span& span = *(after - 1);
        const std::uint64_t offset = span.offset + (index - span.first_index) * event_size;
        loaded_.resize(std::min(most, (after == chain_->spans.end() ? chain_->count : after->first_index) - index));
        thread_local Bytes records;
        records.resize(loaded_.size() * event_size);
        is_in_store_ ? log_->store->read(offset, records) : log_->file->read(offset, records);
        decode_at(log_->file->name(), offset, [&] {
            for (std::size_t i = 0; i < loaded_.size(); ++i) {
                loaded_[i] = interval_of({records.data() + i * event_size, log_->big_endian});
            }
        });
    }

    const Log* log_;
    bool is_in_store_;
    const Chain* chain_;
    std::size_t at_a_time_;
    std::uint64_t next_index_ = 0;
    Buffer<Interval> loaded_;
    std::size_t position_ = 0;
};

class StateStream : public trace::Stream {
public:
    StateStream(const Log& log, const NameIds& names, const RankStates& states, Time first, Time last,
                std::size_t events)
        : log_(&log), names_(&names), last_(last), events_(events), nester_({.rank = states.rank}) {
        const std::size_t at_a_time = std::max(events / states.chains.size(), least_read);
        cursors_.reserve(states.chains.size());
        for (const Chain& chain : states.chains) {
            if (ChainCursor& cursor = cursors_.emplace_back(log, states, chain, at_a_time); cursor.seek(first)) {
                starts_.emplace(cursor.current().start, &cursor);
            }
        }
    }

    trace::SliceTask next() override {
        auto slice = std::make_shared<trace::Slice>();
        slice->events.reserve(events_ + least_read);
        while (has_starts() && slice->events.size() < events_) {
            const Time time = starts_.top().first;
            take_starting_at(time);
            nester_.start(*slice, time, starting_);
        }
        if (!has_starts()) {
            nester_.leave_through(*slice, last_);
        }
        return slice->empty() ? nullptr : trace::ready(std::move(slice));
    }
    [[nodiscard]] std::size_t slice_bytes() const override { return events_ * sizeof(trace::Event); }

private:
    using Start = std::pair<Time, ChainCursor*>;

    [[nodiscard]] bool has_starts() const { return !starts_.empty() && starts_.top().first <= last_; }

    void take_starting_at(Time time) {
        starting_.clear();
        while (!starts_.empty() && starts_.top().first == time) {
            ChainCursor* cursor = starts_.top().second;
            starts_.pop();
            const Interval interval = cursor->current();
            const auto name = names_->find(interval.id);
            const bool more = cursor->advance();
            if (name == names_->end() || (more && cursor->current().start < interval.end)) [[unlikely]] {
                fail(Fault::io, "{}: has changed since it was opened", log_->file->name());
            }
            if (starting_.size() == log_->most_at_one_time) [[unlikely]] {
                throw Error(
                    Fault::limit,
                    fmt::format("{}: more states of one rank start at time {} than the {} that the memory budget holds",
                                log_->file->name(), trace::seconds_text(time), starting_.size()),
                    "raise --memory");
            }
            starting_.push_back({.end = interval.end, .name = name->second, .level = interval.level});
            if (more) {
                starts_.emplace(cursor->current().start, cursor);
            }
        }
    }

    const Log* log_;
    const NameIds* names_;
    Time last_;
    std::size_t events_;
    Nester nester_;
    std::vector<ChainCursor> cursors_;
    std::priority_queue<Start, std::vector<Start>, std::greater<>> starts_;
    std::vector<Nester::State> starting_;
};

}  // namespace

trace::Lane state_lane(const Log& log, const NameIds& names, const RankStates& states, const trace::Window& window) {
    return {.first = states.extent.first,
            .last = states.extent.last,
            .memory = trace::Lane::least_events * trace::typical_event_bytes +
                      states.chains.size() * least_read * sizeof(Interval),
            .open = [&log, &names, &states, first = window.first, last = window.last](std::size_t events) {
                return std::make_unique<StateStream>(log, names, states, first, last, events);
            }};
}

}  // namespace muster::formats::rlog
