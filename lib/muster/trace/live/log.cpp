#include <muster/trace/live/log.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/section.hpp>
#include <muster/trace/codec/block_decoder.hpp>
#include <muster/trace/native/layout.hpp>

#include <fcntl.h>

#include <algorithm>

namespace muster::trace::live {

using News = container::Follower::News;

void Glossary::learn(Definitions& news, IdMap& ids) {
    for (Name& name : std::span(news.names).subspan(1)) {
        const auto [entry, is_new] = names_.try_emplace(
            name.category.empty() ? name.text : name.text + '\0' + name.category, static_cast<NameId>(names_.size()));
        ids.names.push_back(entry->second);
        if (is_new) {
            quota_.add(name);
            definitions.names.push_back(std::move(name));
        }
    }
    for (Communicator& communicator : std::span(news.communicators).subspan(1)) {
        const auto [entry, is_new] =
            communicators_.try_emplace(communicator.key, static_cast<CommunicatorId>(communicators_.size()));
        ids.communicators.push_back(entry->second);
        if (is_new) {
            quota_.add(communicator);
            definitions.communicators.push_back(std::move(communicator));
        }
    }
    for (const LocationInfo& info : news.locations) {
        ranks.insert(info.location.rank);
    }
    definitions.job_size = std::max(definitions.job_size, news.job_size);
}

Log::Log(const Context& context, const std::string& path, Backlog& backlog, Glossary& glossary)
    : context_(&context),
      backlog_(&backlog),
      glossary_(&glossary),
      follower_(path, container::FileKind::trace, native::catalogue_frame) {}

bool Log::is_ordered() const {
    const auto& header = follower_.header();
    return header && (header->flags & native::ordered_flag) != 0;
}

std::string Log::holdup() const {
    const std::string& obstacle = follower_.obstacle();
    return name() + ": has not been closed" + (obstacle.empty() ? "" : " (" + obstacle + ")");
}

bool Log::read_on() {
    if (!is_open()) {
        return false;
    }
    // A fast writer must not keep us from the other logs.
    constexpr std::uint64_t extra = std::uint64_t{1} << 20U;
    const std::uint64_t before = follower_.progress();
    const std::uint64_t enough = extra + (follower_.is_pipe() ? before : status_of(name()).size);
    try {
        container::Frame frame;
        News news = follower_.poll(frame);
        for (; news == News::frame; news = follower_.poll(frame)) {
            decode_at(name(), frame.ref.offset, [&] { accept(frame); });
            if (follower_.progress() > enough) {
                break;
            }
        }
        is_closed_ = news == News::end;
        if (news == News::writer_lost) {
            throw_truncated(name(), follower_.progress(), "its writer has gone without closing it");
        }
    } catch (const Error& error) {
        if (error.fault() == Fault::wrong_format) {
            throw Error(error.fault(), error.what(), "only native logs (.mtr) can be followed");
        }
        if (!error.is_loss()) {
            throw;
        }
        loss_ = error;
    }
    return follower_.progress() > before || !is_open();
}

void Log::accept(const container::Frame& frame) {
    if (frame.header.type == native::definitions_frame) {
        accept_definitions(frame);
    } else if (frame.header.type == native::block_frame) {
        accept_block(frame);
    } else if (frame.header.type == native::clock_frame) {
        accept_clock(frame);
    }
}

void Log::accept_definitions(const container::Frame& frame) {
    Definitions news;
    native::decode_definitions(container::unpack(frame.payload()), news);
    glossary_->runs.add(name(), news, std::nullopt, is_ordered());
    glossary_->learn(news, ids_);
    for (const LocationInfo& info : news.locations) {
        series_[is_ordered() ? native::whole_file : info.location].heard = Instant::clock::now();
    }
}

void Log::accept_block(const container::Frame& frame) {
    Location location = native::whole_file;
    if (!is_ordered()) {
        BlockDecoder decoder;
        Slice first;
        decoder.load(frame.payload(), frame.header.base, {});
        decoder.decode(first, 1);
        location = first.runs[0].location;
    }
    Series& series = series_[location];
    if (frame.header.base < series.through.value_or(earliest_time)) {
        malformed("a block starts before the previous one ends");
    }
    ByteReader payload(frame.payload());
    series.through = read_block_head(payload, frame.header.base).last;
    series.heard = Instant::clock::now();
    backlog_->push(series.queue, frame, follower_.is_pipe());
}

void Log::accept_clock(const container::Frame& frame) {
    if (is_ordered()) {
        malformed("an ordered trace has a clock measurement");
    }
    native::Catalogue news;
    native::decode_clock(frame.payload(), frame.header.base, news);
    const Rank rank = news.clocks.begin()->first;
    const ClockPoint point = news.clocks.begin()->second.front();
    ClockMap& clock = clocks_[rank];
    const bool is_surprise = clock.offset_at(point.at) != point.offset;
    std::vector<ClockPoint> points = clock.points();
    points.push_back(point);
    clock = ClockMap(std::move(points));
    for (auto& [location, series] : series_) {
        if (location.rank == rank) {
            series.block.reset();
            if (is_surprise && series.floor != earliest_time && !std::exchange(has_noted_clock_, true)) {
                context_->note(name() + ": a clock measurement came late; the times printed before it lack it");
            }
        }
    }
}

Time Log::corrected(Location location, Time time) const {
    const auto clock = clocks_.find(location.rank);
    return clock == clocks_.end() ? time : clock->second.map(time);
}

Bytes Log::payload_of(const Backlog::Entry& entry) const {
    if (follower_.is_pipe()) {
        return backlog_->payload(entry);
    }
    Bytes bytes(entry.header.payload_size);
    bytes.resize(
        Descriptor::open(name(), O_RDONLY, name()).read_at(entry.offset + container::frame_header_size, bytes));
    return bytes;
}

bool Log::load(Location location, Series& series) {
    const Backlog::Entry entry = series.queue.front.value_or(Backlog::Entry());
    try {
        series.block = decode_at(name(), entry.offset, [&] {
            const Bytes payload = payload_of(entry);
            check_payload(entry.header, payload);
            SlicePointer block = decode_block(payload, entry.header.base,
                                              {.names = ids_.names.size(), .communicators = ids_.communicators.size()});
            if (!is_ordered() && block->runs.size() != 1) {
                malformed("a block of a raw log holds several locations");
            }
            return block;
        });
    } catch (const Error& error) {
        if (!error.is_loss()) {
            throw;
        }
        loss_ = error;
        series.queue = {};
        return false;
    }
    ids_.apply(*series.block);
    if (const auto clock = clocks_.find(location.rank); clock != clocks_.end()) {
        Run& run = series.block->runs[0];
        run.begin += series.taken;
        Time floor = series.floor;
        apply_clock(clock->second, *series.block, run, floor);
    }
    return true;
}

void Log::take(Series& series, Cut cut, std::vector<Segment>& segments) {
    Slice& block = *series.block;
    std::size_t kept = 0;
    for (Run run : block.runs) {
        const std::span<const Event> events = block.events_of(run);
        const auto end = std::ranges::partition_point(
            events, [&](const Event& event) { return Cut(event.time, run.location) <= cut; });
        if (const auto count = static_cast<std::uint32_t>(end - events.begin()); count > 0) {
            segments.push_back({.location = run.location, .slice = &block, .events = events.first(count)});
            run.begin += count;
            series.taken += count;
            series.floor = events[count - 1].time;
        }
        if (run.begin < run.end) {
            block.runs[kept++] = run;
        }
    }
    block.runs.resize(kept);
}

}  // namespace muster::trace::live
