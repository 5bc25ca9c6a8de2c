#include <muster/mpi/trace/backlog.hpp>

#include <muster/trace/native/checkpoints.hpp>

#include <algorithm>

namespace muster::mpi {
namespace {

Cut cut_at(const trace::Segment& segment, const trace::Event& event) {
    return {event.time, segment.location.key() + 1};
}

std::span<const trace::Event> up_to(const trace::Segment& segment, const Cut& through) {
    if (segment.events.empty() || cut_at(segment, segment.events.back()) <= through) {
        return segment.events;
    }
    return {segment.events.begin(), std::ranges::partition_point(segment.events, [&](const trace::Event& event) {
                return cut_at(segment, event) <= through;
            })};
}

std::size_t bytes_of(const trace::Slice& slice, std::size_t events) {
    return slice.size_in_bytes() * events / slice.events.size();
}

}  // namespace

Cut Backlog::fill(std::size_t bytes) {
    std::erase_if(held_, [](const Held& held) { return held.events == 0; });
    std::size_t size = 0;
    for (const Held& held : held_) {
        size += bytes_of(*held.slice, held.events);
    }
    while (stream_ && size < bytes) {
        std::vector<trace::SliceTask> tasks;
        while (tasks.size() < thread_count(*context_) && (tasks.empty() || tasks.back())) {
            tasks.push_back(stream_->next());
        }
        std::vector<trace::SlicePointer> slices(tasks.size() - (tasks.back() ? 0 : 1));
        parallel_for(*context_, slices.size(), [&](std::size_t i) { slices[i] = tasks[i](); });
        if (!tasks.back()) {
            stream_.reset();
        }
        for (const trace::SlicePointer& slice : slices) {
            Held& held = held_.emplace_back(Held{.slice = slice, .events = slice->events.size()});
            append_segments(held.segments, *slice);
            for (const trace::Segment& segment : held.segments) {
                last_ = std::max(last_, cut_at(segment, segment.events.back()));
            }
            size += slice->empty() ? 0 : slice->size_in_bytes();
        }
    }
    return stream_ || size >= bytes ? last_ : Cut::past_everything();
}

std::vector<Cut> Backlog::sample(const Cut& through, std::size_t spacing) {
    std::vector<Cut> samples;
    for (const Held& held : held_) {
        for (const trace::Segment& segment : held.segments) {
            const std::span<const trace::Event> events = up_to(segment, through);
            const std::size_t bytes = bytes_of(*held.slice, events.size());
            for (; until_sample_ < bytes; until_sample_ += spacing) {
                samples.push_back(cut_at(segment, events[until_sample_ * events.size() / bytes]));
            }
            until_sample_ -= bytes;
        }
    }
    return samples;
}

std::vector<trace::Segment> Backlog::take(const Cut& through) {
    quota_.require(open_.weight());
    std::vector<trace::Segment> taken;
    for (Held& held : held_) {
        for (trace::Segment& segment : held.events == 0 ? std::span<trace::Segment>() : held.segments) {
            if (const std::span<const trace::Event> events = up_to(segment, through); !events.empty()) {
                taken.push_back({.location = segment.location, .slice = segment.slice, .events = events});
                open_.of(segment.location).replay(*segment.slice, events);
                last_times_[segment.location] = events.back().time;
                segment.events = segment.events.subspan(events.size());
                held.events -= events.size();
            }
        }
        if (held.events > 0) {
            break;
        }
    }
    return taken;
}

trace::Slice Backlog::checkpoint() const {
    std::vector<trace::Summary::OfLocation> extents;
    for (const auto& [location, time] : last_times_) {
        extents.push_back({.location = location, .extent = {.last = time}});
    }
    std::ranges::sort(extents, {}, &trace::Summary::OfLocation::location);
    return trace::native::checkpoint_of(open_, extents);
}

}  // namespace muster::mpi
