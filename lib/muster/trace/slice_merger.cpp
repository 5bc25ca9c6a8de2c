#include <muster/trace/slice_merger.hpp>

#include <algorithm>
#include <queue>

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

// An event that stands for its neighbours when slices are sized.
struct Sample {
    Key key;
    std::size_t bytes;
    bool operator>(const Sample& other) const { return key > other.key; }
};

// A slice from a lane. Chunks count from 1, so that all their keys lie above that of a lane not yet opened.
struct Chunk {
    SlicePointer slice;
    Key first = past_everything;
    Key last;
};
using ChunkPointer = std::shared_ptr<const Chunk>;

ChunkPointer make_chunk(SlicePointer slice, std::size_t lane, std::uint64_t number, std::size_t slice_bytes,
                        std::vector<Sample>& samples) {
    auto chunk = std::make_shared<Chunk>();
    const std::size_t count = slice->events.size();
    const std::size_t bytes = slice->size_in_bytes();
    // Some 128 samples for each merged slice. An odd stride seldom falls in step with the runs.
    const std::size_t stride = std::min(slice_bytes / 128 * count / bytes, count - 1) | 1U;
    std::size_t sampled = 0;
    for (const Run& run : slice->runs) {
        const auto key_at = [&](std::size_t event) {
            return Key{slice->events[event].time, run.location.key(), lane, number, static_cast<std::uint32_t>(event)};
        };
        chunk->first = std::min(chunk->first, key_at(run.begin));
        chunk->last = std::max(chunk->last, key_at(run.end - 1));
        for (; sampled + stride <= run.end; sampled += stride) {
            samples.push_back({.key = key_at(sampled + stride - 1), .bytes = bytes * stride / count});
        }
    }
    if (sampled < count) {
        samples.push_back({.key = chunk->last, .bytes = bytes * (count - sampled) / count});
    }
    chunk->slice = std::move(slice);
    return chunk;
}

// The end of the events of `run` that lie at or below `cut`.
const Event* cut_run(const Chunk& chunk, const Run& run, const Key& cut) {
    const Event* const events = chunk.slice->events.data();
    if (cut < chunk.first) {
        return events + run.begin;
    }
    if (cut >= chunk.last) {
        return events + run.end;
    }
    const Key tied{cut.time, run.location.key(), chunk.first.lane, chunk.first.chunk, cut.event};
    if (tied == cut) {
        return events + cut.event + 1;
    }
    const bool takes_ties = tied < cut;
    return std::partition_point(events + run.begin, events + run.end, [&](const Event& event) {
        return event.time < cut.time || (takes_ties && event.time == cut.time);
    });
}

SlicePointer slice_between(std::vector<ChunkPointer>& chunks, const Key& after, const Key& through) {
    std::ranges::sort(chunks, {}, [](const ChunkPointer& c) { return std::pair(c->first.lane, c->first.chunk); });
    std::vector<Piece> pieces;
    pieces.reserve(chunks.size());
    for (const ChunkPointer& chunk : chunks) {
        for (const Run& run : chunk->slice->runs) {
            const std::span events(cut_run(*chunk, run, after), cut_run(*chunk, run, through));
            if (!events.empty()) {
                pieces.push_back({.location = run.location, .slice = chunk->slice.get(), .events = events});
            }
        }
    }
    auto slice = std::make_shared<Slice>(gather(std::move(pieces)));
    chunks.clear();
    return slice;
}

template <class T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

class SliceMerger : public Stream {
public:
    SliceMerger(const Context& context, std::vector<Lane> lanes, SliceSizes sizes) : context_(&context), sizes_(sizes) {
        for (Lane& lane : lanes) {
            const Key start{.time = lane.first, .lane = inputs_.size()};
            inputs_.push_back({.lane = std::move(lane), .read_through = start});
            fronts_.push(start);
        }
    }

    SliceTask next() override {
        Key cut = emitted_through_;
        for (std::size_t bytes = 0; bytes < sizes_.merged_bytes;) {
            // Only what lies at or below every lane's front is known to be complete.
            if (!samples_.empty() && (fronts_.empty() || samples_.top().key <= fronts_.top())) {
                cut = samples_.top().key;
                bytes += samples_.top().bytes;
                samples_.pop();
            } else if (!fronts_.empty()) {
                read_batch();
            } else {
                cut = past_everything;
                break;
            }
        }
        if (waiting_.empty()) {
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
        std::vector<Sample> samples;
    };

    // The lane that holds everything up, and with it those that will do so next, to keep the threads busy.
    std::vector<std::size_t> choose_batch() {
        const Key horizon = fronts_.top();
        const std::size_t batch_bytes = thread_count(*context_) * sizes_.merged_bytes;
        std::vector<std::size_t> batch;
        std::vector<Key> passed_over;
        for (std::size_t bytes = 0; !fronts_.empty() && bytes < batch_bytes; fronts_.pop()) {
            const Input& input = inputs_[fronts_.top().lane];
            bytes += input.stream ? input.stream->slice_bytes() : input.lane.memory;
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
                harvest.chunks.push_back(
                    make_chunk(std::move(slice), lane, ++input.chunk_count, sizes_.merged_bytes, harvest.samples));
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
            context_->memory / 8 / lanes_left / std::max<std::size_t>(inputs_[batch[0]].lane.memory, 1);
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
            for (const Sample& sample : harvests[i].samples) {
                samples_.push(sample);
            }
            if (input.stream) {
                fronts_.push(input.read_through);
            }
        }
    }

    const Context* context_;
    SliceSizes sizes_;
    std::vector<Input> inputs_;
    MinHeap<Key> fronts_;
    MinHeap<Sample> samples_;
    std::vector<Waiting> waiting_;
    Key emitted_through_;
};

class OneSlice : public Stream {
public:
    explicit OneSlice(SlicePointer slice) : bytes_(slice->size_in_bytes()), slice_(std::move(slice)) {}

    SliceTask next() override { return slice_ ? ready(std::move(slice_)) : nullptr; }
    [[nodiscard]] std::size_t slice_bytes() const override { return bytes_; }

private:
    std::size_t bytes_;
    SlicePointer slice_;
};

}  // namespace

StreamPointer merge_slices(const Context& context, std::vector<Lane> lanes, SliceSizes sizes) {
    return std::make_unique<SliceMerger>(context, std::move(lanes), sizes);
}

Lane lane_of(SlicePointer slice) {
    Lane lane{.first = slice->first_time(), .last = slice->last_time(), .memory = slice->size_in_bytes()};
    lane.open = [slice = std::move(slice)](std::size_t) mutable {
        return std::make_unique<OneSlice>(std::move(slice));
    };
    return lane;
}

}  // namespace muster::trace
