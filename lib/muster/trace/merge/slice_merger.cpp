#include <muster/trace/merge/slice_merger.hpp>

#include <muster/base/memory/ledger.hpp>
#include <muster/trace/stable_order.hpp>

#include <algorithm>
#include <queue>
#include <random>

namespace muster::trace {
namespace {

// An event's place in the total order. `chunk` counts the slices of its lane.
struct Key {
    Time time = earliest_time;
    std::uint64_t location = 0;
    std::size_t lane = 0;
    std::uint64_t chunk = 0;
    std::uint32_t event = 0;
    auto operator<=>(const Key&) const = default;
};

constexpr Key past_everything{.time = latest_time, .location = ~std::uint64_t{0}};

// Slices are sized by sampling: a lane gives the key of one event for each such part of a slice that it delivers.
constexpr std::size_t samples_per_slice = 128;

// A slice from a lane. Chunks count from 1, so that all their keys lie above that of a lane not yet opened.
struct Chunk {
    SlicePointer slice;
    Key first = past_everything;
    Key last;
};
using ChunkPointer = std::shared_ptr<const Chunk>;

ChunkPointer make_chunk(SlicePointer slice, std::size_t lane, std::uint64_t number) {
    auto chunk = std::make_shared<Chunk>();
    for (const Run& run : slice->runs) {
        const auto key_at = [&](std::uint32_t event) {
            return Key{slice->events[event].time, run.location.key(), lane, number, event};
        };
        chunk->first = std::min(chunk->first, key_at(run.begin));
        chunk->last = std::max(chunk->last, key_at(run.end - 1));
    }
    chunk->slice = std::move(slice);
    return chunk;
}

// Lanes start out of step and keep an irregular pace, or those that are alike would all give their samples at once.
class Sampler {
public:
    Sampler(std::size_t lane, std::size_t slice_bytes)
        : random_(lane + 1),
          spacing_(slice_bytes / samples_per_slice),
          ahead_((lane * golden_ratio >> 48U) * spacing_ >> 16U) {}

    void sample(const Chunk& chunk, std::vector<Key>& samples) {
        const Slice& slice = *chunk.slice;
        const std::size_t bytes = slice.size_in_bytes();
        for (; ahead_ < bytes; ahead_ += spacing_ - spacing_ / 4 + random_() % (spacing_ / 2 + 1)) {
            const auto event = static_cast<std::uint32_t>(ahead_ * slice.events.size() / bytes);
            const Run& run = *std::ranges::upper_bound(slice.runs, event, {}, &Run::end);
            samples.push_back(
                {slice.events[event].time, run.location.key(), chunk.first.lane, chunk.first.chunk, event});
        }
        ahead_ -= bytes;
    }

private:
    // Its multiples spread evenly over the 64-bit numbers.
    static constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;

    std::minstd_rand random_;
    std::size_t spacing_;
    std::size_t ahead_;
};

// A search for the end of the events up to `last`, which lies from `at` to `left` events on.
struct Search {
    const Event* at;
    std::size_t left = 0;
    Time last = 0;
};

// For the end of the events of `run` that lie at or below `cut`.
Search begin_search(const Chunk& chunk, const Run& run, const Key& cut) {
    const Event* const events = chunk.slice->events.data();
    if (cut < chunk.first) {
        return {events + run.begin};
    }
    if (cut >= chunk.last) {
        return {events + run.end};
    }
    const Key tied{cut.time, run.location.key(), chunk.first.lane, chunk.first.chunk, cut.event};
    if (tied == cut) {
        return {events + cut.event + 1};
    }
    const bool takes_ties = tied < cut;
    if (!takes_ties && cut.time == earliest_time) {
        return {events + run.begin};
    }
    return {.at = events + run.begin, .left = run.end - run.begin, .last = takes_ties ? cut.time : cut.time - 1};
}

// With thousands of lanes each step of a bisection misses the cache. So many go in step, and wait together.
void finish_searches(std::span<Search> searches) {
    constexpr std::size_t at_a_time = 32;
    for (; !searches.empty(); searches = searches.subspan(std::min(searches.size(), at_a_time))) {
        for (std::size_t any_left = 1; any_left != 0;) {
            any_left = 0;
            for (Search& search : searches.first(std::min(searches.size(), at_a_time))) {
                const std::size_t half = search.left / 2;
                if (search.left > 0) {
                    search.at += (search.left - half) * static_cast<std::size_t>(search.at[half].time <= search.last);
                }
                any_left |= search.left = half;
            }
        }
    }
}

SlicePointer slice_between(std::vector<ChunkPointer>& chunks, const Key& after, const Key& through) {
    // Each lane's chunks are in order already.
    Buffer<std::uint64_t> lanes(chunks.size());
    std::ranges::transform(chunks, lanes.begin(), [](const ChunkPointer& chunk) { return chunk->first.lane; });
    std::vector<Segment> segments;
    Buffer<Search> ends;
    segments.reserve(chunks.size());
    ends.reserve(2 * chunks.size());
    for (const std::uint64_t position : stable_order(std::move(lanes))) {
        const Chunk& chunk = *chunks[position];
        for (const Run& run : chunk.slice->runs) {
            segments.push_back({.location = run.location, .slice = chunk.slice.get()});
            ends.push_back(begin_search(chunk, run, after));
            ends.push_back(begin_search(chunk, run, through));
        }
    }
    finish_searches(ends);
    for (std::size_t segment = 0; segment < segments.size(); ++segment) {
        segments[segment].events = {ends[2 * segment].at, ends[2 * segment + 1].at};
    }
    std::erase_if(segments, [](const Segment& segment) { return segment.events.empty(); });
    auto slice = std::make_shared<Slice>(gather(std::move(segments)));
    chunks.clear();
    return slice;
}

template <class T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

class SliceMerger : public Stream {
public:
    SliceMerger(const Context& context, std::vector<Lane> lanes, SliceSizes sizes)
        : context_(&context), sizes_(sizes), claim_(context) {
        claim_.hold(sizes.open_bytes);
        for (Lane& lane : lanes) {
            const Key start{.time = lane.first, .lane = inputs_.size()};
            inputs_.push_back(
                {.lane = std::move(lane), .read_through = start, .sampler = {start.lane, sizes.merged_bytes}});
            fronts_.push(start);
        }
    }

    SliceTask next() override {
        Key cut = emitted_through_;
        for (std::size_t samples = 0; samples < samples_per_slice;) {
            // Only what lies at or below every lane's front is known to be complete.
            if (!samples_.empty() && (fronts_.empty() || samples_.top() <= fronts_.top())) {
                cut = samples_.top();
                ++samples;
                samples_.pop();
            } else if (!fronts_.empty()) {
                read_batch();
            } else {
                cut = past_everything;
                break;
            }
        }
        if (waiting_.empty()) {
            claim_.hold(0);
            return nullptr;
        }
        std::vector<ChunkPointer> chunks;
        for (const Waiting& waiting : waiting_) {
            if (waiting.first <= cut) {
                chunks.push_back(waiting.chunk);
            }
        }
        std::erase_if(waiting_, [&](const Waiting& waiting) { return waiting.last <= cut; });
        return [chunks = std::move(chunks), after = std::exchange(emitted_through_, cut), cut]() mutable {
            return slice_between(chunks, after, cut);
        };
    }

    [[nodiscard]] std::size_t slice_bytes() const override { return sizes_.merged_bytes; }

private:
    struct Input {
        Lane lane;
        Key read_through;
        // The same, before the latest read.
        Key previous;
        Sampler sampler;
        StreamPointer stream;
        std::uint64_t chunk_count = 0;
    };
    struct Waiting {
        Key first;
        Key last;
        ChunkPointer chunk;
    };
    struct Harvest {
        std::vector<ChunkPointer> chunks;
        std::vector<Key> samples;
    };

    // The lane that holds everything up, and with it those that will do so next, to keep the threads busy.
    std::vector<std::size_t> choose_batch() {
        const Key horizon = fronts_.top();
        const std::size_t most_bytes = thread_count(*context_) * sizes_.merged_bytes;
        std::vector<std::size_t> batch;
        std::vector<Key> passed_over;
        for (std::size_t bytes = 0; !fronts_.empty() && bytes < most_bytes; fronts_.pop()) {
            const Input& input = inputs_[fronts_.top().lane];
            // Tiny lanes count for more, or each batch would pass over all of them.
            bytes += std::max<std::size_t>(input.stream ? input.stream->slice_bytes() : input.lane.memory, 1U << 12U);
            if (input.previous <= horizon || batch.empty()) {
                batch.push_back(fronts_.top().lane);
            } else {
                passed_over.push_back(fronts_.top());
            }
        }
        for (const Key& front : passed_over) {
            fronts_.push(front);
        }
        return batch;
    }

    Harvest read(std::size_t lane, std::size_t slice_count) {
        Input& input = inputs_[lane];
        if (!input.stream) {
            input.stream = std::exchange(input.lane.open, nullptr)(sizes_.lane_events);
        }
        std::vector<SliceTask> tasks;
        bool ended = false;
        while (!ended && tasks.size() < slice_count) {
            ended = !tasks.emplace_back(input.stream->next());
        }
        std::vector<SlicePointer> slices(tasks.size() - (ended ? 1 : 0));
        parallel_for(*context_, slices.size(), [&](std::size_t i) { slices[i] = tasks[i](); });
        if (ended) {
            input.stream.reset();
        }
        Harvest harvest;
        for (SlicePointer& slice : slices) {
            if (!slice->empty()) {
                harvest.chunks.push_back(make_chunk(std::move(slice), lane, ++input.chunk_count));
                input.sampler.sample(*harvest.chunks.back(), harvest.samples);
            }
        }
        return harvest;
    }

    void read_batch() {
        const std::size_t threads = thread_count(*context_);
        const std::size_t lanes_left = fronts_.size();
        const std::vector<std::size_t> batch = choose_batch();
        // With few lanes, the threads share each one's slices, as far as the budget goes.
        const std::size_t affordable =
            claim_.spare_room() / lanes_left / std::max<std::size_t>(inputs_[batch[0]].lane.memory, 1);
        const std::size_t slices_each = std::max<std::size_t>(1, std::min(threads / lanes_left, affordable));
        std::vector<Harvest> harvests(batch.size());
        parallel_for(*context_, batch.size(), [&](std::size_t i) { harvests[i] = read(batch[i], slices_each); });

        for (std::size_t i = 0; i < batch.size(); ++i) {
            Input& input = inputs_[batch[i]];
            if (!harvests[i].chunks.empty()) {
                input.previous = std::exchange(input.read_through, harvests[i].chunks.back()->last);
            }
            for (ChunkPointer& chunk : harvests[i].chunks) {
                waiting_.push_back({.first = chunk->first, .last = chunk->last, .chunk = std::move(chunk)});
            }
            for (const Key& sample : harvests[i].samples) {
                samples_.push(sample);
            }
            if (input.stream) {
                fronts_.push(input.read_through);
            }
        }
    }

    const Context* context_;
    SliceSizes sizes_;
    Claim claim_;
    std::vector<Input> inputs_;
    MinHeap<Key> fronts_;
    MinHeap<Key> samples_;
    std::vector<Waiting> waiting_;
    Key emitted_through_;
};

}  // namespace

StreamPointer merge_slices(const Context& context, std::vector<Lane> lanes, SliceSizes sizes) {
    return std::make_unique<SliceMerger>(context, std::move(lanes), sizes);
}

Lane lane_of(SlicePointer slice) {
    Lane lane{.first = slice->first_time(), .last = slice->last_time(), .memory = slice->size_in_bytes()};
    lane.open = [slice = std::move(slice)](std::size_t) mutable { return stream_of(std::move(slice)); };
    return lane;
}

}  // namespace muster::trace
