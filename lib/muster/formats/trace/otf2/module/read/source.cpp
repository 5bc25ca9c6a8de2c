// An archive is read once, a location at a time on each thread, into the spill; the merge reads from there. Reading all
// locations side by side would take a descriptor and a chunk for each.

#include <muster/base/losses.hpp>
#include <muster/base/wide.hpp>
#include <muster/formats/trace/altered_values.hpp>
#include <muster/formats/trace/otf2/entry_points.hpp>
#include <muster/formats/trace/otf2/module/read/framing.hpp>
#include <muster/formats/trace/otf2/module/read/location_reader.hpp>
#include <muster/formats/trace/otf2/module/read/postings.hpp>
#include <muster/trace/merge/slice_merger.hpp>

#include <fmt/ranges.h>

namespace muster::formats::otf2 {
namespace {

using StoredPointer = std::shared_ptr<const trace::Spill::Stored>;

/// The events of one location, or of several of one rank.
struct Converted {
    trace::Rank rank = 0;
    StoredPointer stored;
    trace::Summary summary;
    bool communicates = false;
    bool is_misnumbered = false;
};

class ArchiveSource : public trace::Source {
public:
    ArchiveSource(std::shared_ptr<trace::Spill> spill, std::vector<Converted> conversions)
        : spill_(std::move(spill)), pieces_(std::move(conversions)) {}

    std::vector<trace::Lane> lanes(const trace::Window& window) override {
        std::vector<trace::Lane> lanes;
        for (const Converted& converted : pieces_) {
            const trace::Extent& extent = converted.stored->extent;
            if (window.ranks.contains(converted.rank) && extent.first <= window.last &&
                (window.with_open_states || extent.last >= window.first)) {
                lanes.push_back(spill_->lane(converted.stored, window));
            }
        }
        return lanes;
    }

private:
    std::shared_ptr<trace::Spill> spill_;
    std::vector<Converted> pieces_;
};

/// Calls `make` for slices, in order, until it gives null.
class MadeStream : public trace::Stream {
public:
    MadeStream(std::function<trace::SlicePointer()> make, std::size_t bytes) : make_(std::move(make)), bytes_(bytes) {}

    trace::SliceTask next() override {
        trace::SlicePointer slice = make_();
        return slice ? trace::ready(std::move(slice)) : nullptr;
    }
    [[nodiscard]] std::size_t slice_bytes() const override { return bytes_; }

private:
    std::function<trace::SlicePointer()> make_;
    std::size_t bytes_;
};

class ArchiveReader {
public:
    ArchiveReader(const TraceSurvey& survey, const std::string& stem, Job& job)
        : survey_(survey), stem_(stem), job_(job), alone_(within_task(survey.context)) {
        // So that the merge can hold three slices of each location.
        const std::size_t locations = std::max<std::size_t>(job.places().size(), 1);
        slice_events_ =
            std::clamp<std::uint64_t>(batch_bytes(alone_, {.best = 1U << 25U}) / locations / trace::typical_event_bytes,
                                      trace::Lane::least_events, 4096);
    }

    void read_into(trace::Part& part) {
        read_locations();
        if (!job_.is_own()) {
            renumber_ranks();
        }
        report(part.name);
        part.summary.emplace();
        std::erase_if(pieces_, [](const Converted& converted) {
            return !converted.stored || converted.stored->extent.events == 0;
        });
        for (Converted& converted : pieces_) {
            part.summary->include(std::exchange(converted.summary, {}));
        }
        part.definitions = job_.take_definitions(part.summary->total(), part.account);
        for (const auto& [key, correction] : corrections_) {
            part.definitions.corrections.push_back(correction);
        }
        close_account(part.account);
        part.source = std::make_unique<ArchiveSource>(survey_.spill, std::move(pieces_));
    }

private:
    // Such a file is optional, but where one location needs it to be understood, so do the others.
    [[nodiscard]] bool has_local_definitions() const {
        constexpr std::uint64_t empty_size = 20;
        return std::ranges::any_of(job_.places(), [&](const Job::Place& place) {
            return status_of(fmt::format("{}/{}.def", stem_, place.id)).size > empty_size;
        });
    }

    void read_locations() {
        const Globals& all = job_.globals();
        const std::uint64_t per_reader = 2 * all.event_chunk_size + all.definition_chunk_size;
        Context context = survey_.context;
        Claim claim(context);
        context.threads = static_cast<unsigned>(claim.hold_some(per_reader, 1, std::min(thread_count(context), 64U)));
        // Score-P's events have ids and times of their own location, which only those files translate.
        const bool needs_definitions = is_by_score_p(stem_ + ".otf2") || has_local_definitions();
        const std::vector<Job::Place>& places = job_.places();
        std::size_t next = 0;
        run_pipeline(context, std::size_t{16} * context.threads, [&]() -> Task {
            if (next == places.size()) {
                return nullptr;
            }
            context.progress(next, places.size());
            return [&, &place = places[next++]] { return read_location(place, needs_definitions); };
        });
    }

    Converted store(trace::Rank rank, Postings& postings, const std::function<trace::SlicePointer()>& make) {
        Converted converted{.rank = rank};
        MadeStream stream(
            [&] {
                trace::SlicePointer slice = make();
                if (slice && !job_.is_own()) {
                    postings.number(*slice);
                }
                if (slice) {
                    converted.summary.include(summarise(*slice));
                }
                return slice;
            },
            slice_events_ * trace::typical_event_bytes);
        converted.stored = survey_.spill->store(alone_, stream);
        converted.communicates = postings.saw_any();
        converted.is_misnumbered = postings.needs_second_pass();
        return converted;
    }

    Commit read_location(const Job::Place& place, bool needs_definitions) {
        LocationReader reader(job_, stem_, place, needs_definitions);
        Postings postings(job_);
        Converted converted = store(place.location.rank, postings, [&] {
            if (reader.fault() && !survey_.context.salvage) {
                throw Error(*reader.fault());
            }
            auto slice = std::make_shared<trace::Slice>(reader.read(slice_events_));
            return slice->empty() ? nullptr : slice;
        });
        return [this, converted = std::move(converted), fault = reader.fault(), clock = reader.clock(),
                tally = reader.tally(), has_other_definitions = reader.has_other_definitions()] {
            if (fault) {
                Losses losses;
                losses.add(survey_.context, *fault);
                losses.report(survey_.context, "", kept_text(converted.stored->extent));
            }
            pieces_.push_back(converted);
            has_other_local_definitions_ = has_other_local_definitions_ || has_other_definitions;
            account_for(converted.rank, clock, tally);
        };
    }

    void correct(const trace::Correction& more) {
        trace::Correction& kept = corrections_
                                      .try_emplace({more.method, more.rank},
                                                   trace::Correction{more.method, more.rank, more.least, more.most, 0})
                                      .first->second;
        kept.least = std::min(kept.least, more.least);
        kept.most = std::max(kept.most, more.most);
        kept.count += more.count;
    }

    void account_for(trace::Rank rank, const LocationReader::Clock& clock, const EventBuilder::Tally& tally) {
        using Method = trace::Correction::Method;
        const auto duration = [&](std::int64_t ticks) {
            return static_cast<trace::Time>(Wide{ticks} * trace::nanoseconds_per_second /
                                            job_.globals().clock.ticks_per_second);
        };
        if (clock.measurements > 1) {
            correct({Method::measured, rank, duration(clock.least), duration(clock.most), clock.measurements});
        }
        if (tally.held > 0) {
            correct({Method::held, rank, 0, tally.most_held, tally.held});
        }
        lone_offsets_ += clock.measurements == 1 && clock.least != 0 ? 1 : 0;
        total_.unknown_records += tally.unknown_records;
        total_.altered_values += tally.altered_values;
        total_.unknown_peers += tally.unknown_peers;
        total_.unended_collectives += tally.unended_collectives;
    }

    // A rank's threads share its counts and its requests, so they are gone through together.
    void renumber(const std::vector<Converted*>& threads) {
        const auto merged = [&] {
            std::vector<trace::Lane> lanes;
            for (const Converted* converted : threads) {
                lanes.push_back(survey_.spill->lane(converted->stored));
            }
            return merge_slices(alone_, std::move(lanes),
                                {slice_events_, threads.size() * slice_events_ * trace::typical_event_bytes});
        };
        Postings postings(job_);
        trace::StreamPointer stream = merged();
        while (const trace::SliceTask task = stream->next()) {
            postings.number(*task());
        }
        postings.start_second_pass();
        stream = merged();
        Converted whole = store(threads[0]->rank, postings, [&] {
            const trace::SliceTask task = stream->next();
            return task ? task() : nullptr;
        });
        for (Converted* converted : threads) {
            *converted = {};
        }
        *threads[0] = std::move(whole);
    }

    void renumber_ranks() {
        std::vector<std::vector<Converted*>> ranks;
        for (Converted& converted : pieces_) {
            if (converted.communicates) {
                if (ranks.empty() || ranks.back()[0]->rank != converted.rank) {
                    ranks.emplace_back();
                }
                ranks.back().push_back(&converted);
            }
        }
        std::erase_if(ranks, [](const auto& threads) { return threads.size() == 1 && !threads[0]->is_misnumbered; });
        parallel_for(survey_.context, ranks.size(), [&](std::size_t index) { renumber(ranks[index]); });
    }

    void report(const std::string& name) const {
        const auto omit = [&](std::uint64_t count, std::string_view what) {
            if (count > 0) {
                survey_.context.omit(fmt::format("{}: {}: {}", name, what, count));
            }
        };
        omit(total_.unknown_records, "records that this libotf2 does not know are instants without their fields");
        omit(total_.unknown_peers, "peers and roots that their communicator does not define are unknown");
        omit(total_.unended_collectives, "collectives that begin and never end are left out");
        omit(lone_offsets_, "clock offsets that are the only one of their location are ignored, as OTF2 demands");
    }

    void close_account(Account& account) const {
        const Globals& all = job_.globals();
        if (trace::nanoseconds_per_second % all.clock.ticks_per_second != 0) {
            account.omit(rounded_times);
        }
        if (total_.altered_values > 0) {
            account.omit("some peers, sizes or values of metrics cannot be kept exactly as they are");
        }
        std::vector<std::string_view> unread;
        if (all.has_snapshots) {
            unread.emplace_back("snapshots and thumbnails");
        }
        if (has_other_local_definitions_) {
            unread.emplace_back("local definitions other than mappings and clock offsets");
        }
        if (all.unknown > 0) {
            unread.emplace_back("definitions that this libotf2 does not know");
        }
        if (status_of(stem_ + ".marker").type == FileStatus::Type::regular) {
            unread.emplace_back("markers");
        }
        if (!unread.empty()) {
            account.omit(fmt::format("these are not read: {}", fmt::join(unread, "; ")));
        }
        if (std::ranges::any_of(
                corrections_, [](const auto& entry) { return entry.first.first == trace::Correction::Method::held; })) {
            account.omit(held_times);
        }
        account.close();
    }

    const TraceSurvey& survey_;
    const std::string& stem_;
    Job& job_;
    Context alone_;
    std::size_t slice_events_;
    std::vector<Converted> pieces_;
    std::map<std::pair<trace::Correction::Method, trace::Rank>, trace::Correction> corrections_;
    EventBuilder::Tally total_;
    std::uint64_t lone_offsets_ = 0;
    bool has_other_local_definitions_ = false;
};

std::unique_ptr<Job> read_job(const TraceSurvey& survey, const std::string& stem) {
    try {
        return std::make_unique<Job>(survey.context, survey.definition_quota, stem);
    } catch (const Malformed& cause) {
        fail(Fault::damaged, "{}.def: damaged: {}", stem, cause.what());
    }
}

}  // namespace

extern "C" MUSTER_INTERNAL void muster_otf2_read(const TraceSurvey& survey, const std::string& stem,
                                                 trace::Part& part) {
    static_assert(std::is_same_v<decltype(muster_otf2_read), ReadArchive>);
    capture_errors();
    ArchiveReader(survey, stem, *read_job(survey, stem)).read_into(part);
}

}  // namespace muster::formats::otf2
