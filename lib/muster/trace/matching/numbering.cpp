#include <muster/trace/matching/numbering.hpp>

#include <muster/trace/matching/series.hpp>
#include <muster/trace/slice.hpp>

namespace muster::trace {
namespace {

// A rank's threads share its counts, so their runs have to be interleaved.
Buffer<Position> rank_by_rank(const Slice& slice) {
    const auto rank_of = [](const Run& run) { return run.location.rank; };
    Buffer<Position> order(slice.events.size());
    std::size_t done = 0;
    if (std::ranges::adjacent_find(slice.runs, {}, rank_of) == slice.runs.end()) {
        for (std::uint32_t run = 0; run < slice.runs.size(); ++run) {
            for (std::uint32_t event = slice.runs[run].begin; event < slice.runs[run].end; ++event) {
                order[done++] = {event, run};
            }
        }
        return order;
    }
    // A rank's events go to where its runs lie in the slice.
    std::vector<std::size_t> first_runs(slice.runs.size());
    std::vector<std::size_t> places(slice.runs.size());
    for (std::size_t run = 0; run < slice.runs.size(); ++run) {
        const bool is_first = run == 0 || rank_of(slice.runs[run]) != rank_of(slice.runs[run - 1]);
        first_runs[run] = is_first ? run : first_runs[run - 1];
        places[run] = std::exchange(done, done + slice.runs[run].end - slice.runs[run].begin);
    }
    for (const Position at : time_order(slice)) {
        order[places[first_runs[at.run]]++] = at;
    }
    return order;
}

class Numbering : public Stream {
public:
    Numbering(StreamPointer inner, Order order, std::function<void(Rank, Kind, Detail&)> change)
        : inner_(std::move(inner)), order_(order), change_(std::move(change)) {}

    SliceTask next() override {
        const SliceTask task = inner_->next();
        if (!task) {
            return nullptr;
        }
        SlicePointer slice = task();
        for (const Position at : order_ == Order::total ? time_order(*slice) : rank_by_rank(*slice)) {
            const Event& event = slice->events[at.event];
            if (is_communication(event.kind()) && event.detail_number() != 0) {
                change_(slice->runs[at.run].location.rank, event.kind(), slice->details[event.detail_number() - 1]);
            }
        }
        return ready(std::move(slice));
    }
    [[nodiscard]] std::size_t slice_bytes() const override { return inner_->slice_bytes(); }

private:
    StreamPointer inner_;
    Order order_;
    std::function<void(Rank, Kind, Detail&)> change_;
};

}  // namespace

StreamPointer renumber(StreamPointer stream, Order order, std::function<void(Rank, Kind, Detail&)> change) {
    return std::make_unique<Numbering>(std::move(stream), order, std::move(change));
}

// A rank's counters lie together, so rank by rank they take the fewest reads once they have spilled.
StreamPointer number_in_order(const Context& context, StreamPointer stream) {
    return renumber(std::move(stream), Order::within_ranks,
                    [counters = std::make_shared<SeriesCounters>(context)](Rank rank, Kind kind, Detail& detail) {
                        take_number(counters->at(Series::of(rank, kind, detail)), detail);
                    });
}

}  // namespace muster::trace
