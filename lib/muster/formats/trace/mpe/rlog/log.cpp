#include <muster/formats/trace/mpe/rlog/log.hpp>

#include <muster/formats/trace/mpe/rlog/state_stream.hpp>
#include <muster/trace/merge/sorter.hpp>

namespace muster::formats::rlog {
namespace {

using trace::Kind;

constexpr std::size_t bytes_of_a_half = sizeof(trace::Run) + sizeof(trace::Event) + sizeof(trace::Detail);

void add_to(trace::Slice& slice, const Halves& batch) {
    for (const Half& half : batch.load()) {
        slice.add({.rank = half.rank}, half.time, batch.kind, 0,
                  {.number = half.number, .bytes = half.length, .peer = half.peer, .tag = half.tag});
    }
}

/// A whole batch as one slice.
class HalfStream : public trace::Stream {
public:
    explicit HalfStream(const Halves& batch) : batch_(&batch) {}

    trace::SliceTask next() override {
        if (std::exchange(is_done_, true)) {
            return nullptr;
        }
        trace::Slice slice;
        add_to(slice, *batch_);
        std::vector<trace::Segment> segments;
        append_segments(segments, slice);
        return slice.empty() ? nullptr : trace::ready(std::make_shared<trace::Slice>(gather(std::move(segments))));
    }

    [[nodiscard]] std::size_t slice_bytes() const override { return batch_->extent.events * bytes_of_a_half; }

private:
    const Halves* batch_;
    bool is_done_ = false;
};

// As where clocks are far apart. Handed on whole, each batch would then be searched for every cut of the merge.
bool overlap_much(std::span<const Halves> batches) {
    constexpr double many = 8;
    const auto length = [](const trace::Extent& extent) {
        return extent.events == 0 ? 0 : static_cast<double>(trace::distance(extent.first, extent.last));
    };
    trace::Extent all;
    double lengths = 0;
    for (const Halves& batch : batches) {
        all.include(batch.extent);
        lengths += length(batch.extent);
    }
    return lengths > many * length(all);
}

class LogSource : public trace::Source {
public:
    LogSource(const TraceSurvey& survey, Log log, NameIds names)
        : context_(&survey.context),
          spill_(survey.spill),
          log_(std::move(log)),
          names_(std::move(names)),
          sorts_halves_(overlap_much(log_.halves)) {}

    // The format does not order what happens at one time. A call receives before it returns, and sends after it begins.
    std::vector<trace::Lane> lanes(const trace::Window& window) override {
        std::vector<trace::Lane> lanes;
        add_halves(lanes, Kind::recv, window);
        for (const RankStates& states : log_.ranks) {
            if (touches(states.extent, window) && window.ranks.contains(states.rank)) {
                lanes.push_back(state_lane(log_, names_, states, window));
            }
        }
        add_halves(lanes, Kind::send, window);
        return lanes;
    }

private:
    static bool touches(const trace::Extent& extent, const trace::Window& window) {
        return extent.events > 0 && extent.first <= window.last && extent.last >= window.first;
    }

    trace::Sorter& sorted(Kind kind) {
        std::optional<trace::Sorter>& kept = kind == Kind::send ? sends_ : receives_;
        if (!kept) {
            trace::Sorter sorter(*context_, spill_);
            auto batch = log_.halves.begin();
            sorter.read([&](trace::Slice& slice, std::size_t bytes) {
                for (; batch != log_.halves.end() && slice.size_in_bytes() < bytes; ++batch) {
                    if (batch->kind == kind) {
                        add_to(slice, *batch);
                    }
                }
                return batch != log_.halves.end();
            });
            kept = std::move(sorter);
        }
        return *kept;
    }

    void add_halves(std::vector<trace::Lane>& lanes, Kind kind, const trace::Window& window) {
        if (sorts_halves_) {
            std::ranges::move(sorted(kind).lanes(window), std::back_inserter(lanes));
            return;
        }
        for (const Halves& batch : log_.halves) {
            if (batch.kind == kind && touches(batch.extent, window)) {
                lanes.push_back({.first = batch.extent.first,
                                 .last = batch.extent.last,
                                 .memory = batch.extent.events * bytes_of_a_half / 2,
                                 .open = [&batch](std::size_t) { return std::make_unique<HalfStream>(batch); }});
            }
        }
    }

    const Context* context_;
    std::shared_ptr<trace::Spill> spill_;
    Log log_;
    NameIds names_;
    bool sorts_halves_;
    std::optional<trace::Sorter> sends_;
    std::optional<trace::Sorter> receives_;
};

// The result has only the ids in use, since each of thousands of files defines hundreds more.
NameIds define_names(Log& log, std::vector<trace::Name>& names) {
    NameIds used;
    for (RankStates& states : log.ranks) {
        std::exchange(states.uses, {}).for_each([&](std::int32_t id, std::uint64_t) {
            if (used.emplace(id, 0).second && !log.states.contains(id)) {
                log.states[id] = {.text = fmt::format("event {}", id)};
                log.count_states();
            }
        });
        states.share.hold(0);
    }
    for (auto& [id, name] : std::exchange(log.states, {})) {
        if (const auto entry = used.find(id); entry != used.end()) {
            entry->second = static_cast<trace::NameId>(names.size());
        }
        names.push_back(std::move(name));
    }
    constexpr std::uint64_t id_bytes = 32;
    log.share.hold(used.size() * id_bytes);
    return used;
}

trace::Summary summary_of(const Log& log) {
    trace::Summary summary;
    std::map<trace::Rank, trace::Extent> extents(log.message_extents.begin(), log.message_extents.end());
    for (const RankStates& states : log.ranks) {
        extents[states.rank].include(states.extent);
        summary.kinds[static_cast<std::size_t>(Kind::enter)] += states.extent.events / 2;
        summary.kinds[static_cast<std::size_t>(Kind::leave)] += states.extent.events / 2;
    }
    for (const Halves& batch : log.halves) {
        summary.kinds[static_cast<std::size_t>(batch.kind)] += batch.extent.events;
    }
    for (const auto& [rank, extent] : extents) {
        if (extent.events > 0) {
            summary.locations.push_back({.location = {.rank = rank}, .extent = extent});
        }
    }
    return summary;
}

}  // namespace

std::size_t halves_at_a_time(const Context& context) {
    return batch_bytes(within_task(context),
                       {.least = 64 * bytes_of_a_half, .best = 4096 * bytes_of_a_half, .swell = 16}) /
           bytes_of_a_half;
}

void check_level_count(const Context& context, const InputFile& file, std::uint64_t levels) {
    constexpr std::uint64_t bytes_of_a_level = 384;
    if (const std::uint64_t most = largest_whole(context) / bytes_of_a_level; levels > most) {
        throw Error(
            Fault::limit,
            fmt::format("{}: has {} levels of states, and the memory budget holds {}", file.name(), levels, most),
            "raise --memory");
    }
}

trace::Part part_of(const TraceSurvey& survey, Log log) {
    constexpr std::uint64_t bytes_of_a_start = 128;
    log.most_at_one_time = largest_whole(survey.context) / bytes_of_a_start;
    trace::Part part{.name = log.file->name(), .summary = summary_of(log), .is_seekable = true};
    for (const RankStates& states : log.ranks) {
        part.definitions.locations.push_back({.location = {.rank = states.rank}});
        // Levels that are sound say nothing that the times do not: each is one chain, and they count from 0.
        const std::set<std::int32_t>& levels = states.levels;
        if (!levels.empty() && (states.chains.size() != levels.size() || *levels.begin() != 0 ||
                                *levels.rbegin() != std::ssize(levels) - 1)) {
            part.account.omit("its levels disagree with its times, and are left out");
        }
    }
    part.account.include(log.account);
    part.account.close();
    NameIds names = define_names(log, part.definitions.names);
    part.source = std::make_unique<LogSource>(survey, std::move(log), std::move(names));
    return part;
}

}  // namespace muster::formats::rlog
