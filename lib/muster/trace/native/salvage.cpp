#include <muster/trace/native/salvage.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/threads/parallel.hpp>
#include <muster/container/resync.hpp>
#include <muster/container/section.hpp>
#include <muster/trace/merge/recovery.hpp>
#include <muster/trace/native/indexer.hpp>

#include <algorithm>

namespace muster::trace::native {
namespace {

using container::Frame;
using container::Gap;

// However well the lost definitions were compressed, they took some room in the file.
std::size_t most_stand_ins(const File& file) {
    return std::min<std::uint64_t>(4 * file.reader().file().size(), std::uint64_t{1} << 18U);
}

class Salvager {
public:
    Salvager(const Context& context, File& file, const journal::Snapshot* journal)
        : context_(&context), file_(&file), journal_(journal), names_(context) {}

    Salvage run() {
        container::read_past_damage(file_->reader(), gaps_, [this](const Frame& frame) { note(frame); });
        if (gaps_.empty() && journal_ != nullptr) {
            return salvage(*context_, *file_);  // The log has been finished meanwhile.
        }
        if (gaps_.empty()) {
            // The rebuilt index leads past unknown frames, and with no loss to report they must still be named.
            file_->scan_all_but_blocks();
        }
        if (stored_) {
            catalogue().definitions = stored_->definitions;
            catalogue().clocks = stored_->clocks;
        }
        lacks_definitions_ = !stored_ && std::ranges::any_of(gaps_, [](const Gap& gap) {
            return gap.frames && gap.may_hold(definitions_frame);
        });
        file_->set_limits(catalogue().definitions, lacks_definitions_ ? most_stand_ins(*file_) : 0);
        if (file_->reader().header_fault()) {
            file_->set_ordered(has_block_of_several_locations());
        }
        index_blocks();
        Slice rest = read_journal();
        report();
        Slice leaves = all_leaves();
        catalogue().summary.include(summarise(leaves));
        file_->set_limits(catalogue().definitions);
        file_->use_index(std::move(indexer_.entries));
        return {.catalogue = std::move(catalogue()), .leaves = std::move(leaves), .rest = std::move(rest)};
    }

private:
    struct Found {
        container::FrameRef ref;
        container::FrameType type;
        std::size_t gaps_before;
    };
    struct Series {
        std::optional<Time> last;
        std::size_t gaps_passed = 0;
    };
    struct Thread {
        StateStack open;
        Slice leaves;
        Time last = 0;
        std::size_t breaks_passed = 0;
    };
    /// Lost events lie within these.
    struct Bounds {
        Time after = latest_time;
        Time before = earliest_time;
    };

    Catalogue& catalogue() { return indexer_.catalogue; }

    void note(const Frame& frame) {
        if (journal_ != nullptr && frame.ref.end() > journal_->log_size()) {
            return;
        }
        if (frame.header.type == definitions_frame) {
            if (!gaps_.empty()) {
                add_stand_ins(defined_before(frame.header.base));
            }
            decode_definitions(container::unpack(frame.payload()), catalogue().definitions, &names_);
        } else if (frame.header.type == clock_frame) {
            decode_clock(frame.payload(), frame.header.base, catalogue());
        } else if (frame.header.type == catalogue_frame) {
            NameQuota stored_names(*context_);
            stored_ = decode_catalogue(container::unpack(frame.payload()), &stored_names);
        } else if (frame.header.type == block_frame || gaps_.empty()) {
            found_.push_back({frame.ref, frame.header.type, gaps_.size()});
        }
    }

    [[nodiscard]] Slice read_journal() {
        if (journal_ == nullptr) {
            return {};
        }
        Definitions& definitions = catalogue().definitions;
        auto [events, clocks] = journal_->decode(*context_, definitions, catalogue().summary);
        for (const ClockPoint point : clocks) {
            catalogue().clocks[definitions.locations.front().location.rank].push_back(point);
        }
        catalogue().summary.include(summarise(events));
        return std::move(events);
    }

    // The file's id keeps them apart from other files' in a merge.
    void add_stand_ins(IdLimits needed) {
        Definitions& definitions = catalogue().definitions;
        const std::string origin = fmt::format("lost-{:x}", file_->reader().header().file_id);
        while (definitions.names.size() < needed.names || definitions.communicators.size() < needed.communicators) {
            if (++stand_ins_ > 2 * most_stand_ins(*file_)) {
                malformed("too many definitions are lost");
            }
            if (definitions.names.size() < needed.names) {
                definitions.names.push_back(
                    {.text = fmt::format("(lost name {})", definitions.names.size()), .category = origin});
            } else {
                definitions.communicators.push_back(
                    {.key = fmt::format("{}-{}", origin, definitions.communicators.size())});
            }
        }
    }

    [[nodiscard]] SlicePointer read(const Found& found) const {
        thread_local Frame frame;
        file_->reader().read(found.ref, found.type, frame);
        return file_->decode(frame);
    }

    bool has_block_of_several_locations() {
        file_->set_ordered(true);
        return std::ranges::any_of(found_, [&](const Found& found) {
            try {
                return read(found)->runs.size() > 1;
            } catch (const Error&) {
                return false;
            }
        });
    }

    void index_blocks() {
        auto next = found_.begin();
        run_pipeline(*context_, thread_count(*context_) + 1, [&]() -> Task {
            if (next == found_.end()) {
                return nullptr;
            }
            return [this, &found = *next++]() -> Commit {
                try {
                    return [this, &found, slice = read(found)] { unless_damaged(found, [&] { take(found, *slice); }); };
                } catch (const Error& error) {
                    return [this, &found, error] { unless_damaged(found, [&] { throw error; }); };
                }
            };
        });
    }

    void unless_damaged(const Found& found, const std::function<void()>& step) {
        for (; gaps_passed_ < found.gaps_before; ++gaps_passed_) {
            breaks_ += static_cast<std::size_t>(gaps_[gaps_passed_].may_hold(block_frame));
        }
        try {
            decode_at(file_->reader().name(), found.ref.offset, step);
        } catch (const Error& error) {
            if (!error.is_loss()) {
                throw;
            }
            gaps_.push_back(
                {.cause = error, .begin = found.ref.offset, .end = found.ref.end(), .frames = 1, .type = found.type});
            ++breaks_;
        }
    }

    void take(const Found& found, const Slice& slice) {
        const Location location = file_->is_ordered() ? whole_file : slice.runs[0].location;
        if (found.type == checkpoint_frame) {
            if (breaks_ == 0) {
                indexer_.add_checkpoint(location, found.ref, slice.last_time());
            }
            return;
        }
        Series& series = series_[location];
        if (series.last > slice.first_time()) {
            malformed("a block starts before the previous one ends");
        }
        if (lacks_definitions_) {
            add_stand_ins(ids_used_by(slice));
        }
        for (; series.gaps_passed < std::min(gaps_passed_, bounds_.size()); ++series.gaps_passed) {
            Bounds& bounds = bounds_.at(series.gaps_passed);
            bounds = {std::min(bounds.after, series.last.value_or(earliest_time)),
                      std::max(bounds.before, slice.first_time())};
        }
        series.last = slice.last_time();
        indexer_.add_block(location, found.ref, facts_of(slice, false));
        for (const Run& run : gaps_.empty() ? std::span<const Run>() : slice.runs) {
            Thread& thread = threads_[run.location];
            if (std::exchange(thread.breaks_passed, breaks_) != breaks_) {
                add_recovered_leaves(thread.leaves, run.location, thread.last, std::exchange(thread.open, {}));
            }
            thread.open.replay(slice, slice.events_of(run));
            thread.last = slice.events[run.end - 1].time;
        }
    }

    static IdLimits ids_used_by(const Slice& slice) {
        IdLimits used{.names = 1, .communicators = 1};
        for (const Event& event : slice.events) {
            used = {std::max<std::size_t>(used.names, event.name + std::size_t{1}),
                    std::max<std::size_t>(used.communicators, slice.detail(event).communicator + std::size_t{1})};
        }
        return used;
    }

    static std::uint64_t events_at(const Summary& summary, Location location) {
        const auto found = std::ranges::equal_range(summary.locations, location, {}, &Summary::OfLocation::location);
        return found.empty() ? 0 : found.front().extent.events;
    }

    [[nodiscard]] Slice all_leaves() {
        Slice leaves;
        for (const auto& [location, thread] : threads_) {
            const bool is_whole =
                stored_ && events_at(stored_->summary, location) == events_at(catalogue().summary, location);
            if (!is_whole && !thread.leaves.empty()) {
                leaves.add(location, thread.leaves, thread.leaves.events);
            }
        }
        return leaves;
    }

    void report() {
        const Extent kept = catalogue().summary.total();
        const bool has_all = stored_ && stored_->summary.total().events == kept.events;
        for (std::size_t i = 0; i < std::min(gaps_.size(), bounds_.size()) && !has_all; ++i) {
            if (const auto [after, before] = bounds_.at(i); after <= before && gaps_[i].may_hold(block_frame)) {
                gaps_[i].detail = after == earliest_time
                                      ? fmt::format("any events there came by time {}", seconds_text(before))
                                      : fmt::format("any events there came from time {} to {}", seconds_text(after),
                                                    seconds_text(before));
            }
        }
        std::string text = has_all ? fmt::format("kept all {} events", kept.events)
                           : kept.events == 0
                               ? "no events were kept"
                               : fmt::format("kept {} events{}, up to time {}", kept.events,
                                             stored_ ? fmt::format(" of {}", stored_->summary.total().events) : "",
                                             seconds_text(kept.last));
        if (!stored_ && stand_ins_ > 0) {
            text += fmt::format("; {} names or communicators are lost, and have stand-ins", stand_ins_);
        }
        if (!stored_ && !file_->is_ordered() &&
            std::ranges::any_of(gaps_, [](const Gap& gap) { return gap.frames && gap.may_hold(clock_frame); })) {
            text += "; a clock measurement may be lost too";
        }
        container::losses_in(gaps_).report(*context_, file_->reader().name(), text);
    }

    const Context* context_;
    File* file_;
    const journal::Snapshot* journal_;
    NameQuota names_;
    std::vector<Gap> gaps_;
    std::array<Bounds, Losses::most_listed> bounds_;
    std::vector<Found> found_;
    std::optional<Catalogue> stored_;
    bool lacks_definitions_ = false;
    std::size_t stand_ins_ = 0;

    Indexer indexer_;
    std::size_t gaps_passed_ = 0;
    /// Those of them in which events may be lost.
    std::size_t breaks_ = 0;
    std::map<Location, Series> series_;
    std::map<Location, Thread> threads_;
};

}  // namespace

Salvage salvage(const Context& context, File& file, const journal::Snapshot* journal) {
    return Salvager(context, file, journal).run();
}

}  // namespace muster::trace::native
