#include <muster/trace/live/follow.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/trace/live/job.hpp>

#include <algorithm>
#include <charconv>

namespace muster::trace::live {
namespace {

// The ranks that `text` writes out may be still to come.
RankSet ranks_among(const std::string& text, std::set<Rank> ranks) {
    for (const std::string_view part : split(text, ",-:")) {
        const std::string_view digits = trim(part);
        Rank rank = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), rank);
        ranks.insert(rank);
    }
    return parse_ranks(text, "--rank", std::vector(ranks.begin(), ranks.end()));
}

void set_times(Window& window, const Choice& choice, Time start) {
    window.first = choice.since ? choice.since->resolve(start, start) : earliest_time;
    if (choice.until) {
        const Time until = choice.until->resolve(start, start);
        if (choice.since && until < window.first) {
            fail(Fault::usage, "{} lies before {}", choice.until->typed, choice.since->typed);
        }
        window.first = until == window.first ? latest_time : window.first;
        window.last = std::max(until, earliest_time + 1) - 1;
    }
}

void check(const FollowOptions& options) {
    const Choice& choice = options.choice;
    for (const std::optional<Moment>& edge : {choice.since, choice.until}) {
        if (edge && edge->anchor == Moment::Anchor::end) {
            fail(Fault::usage, "{}: the end is not known yet, so this does not go with --follow", edge->typed);
        }
    }
    if (Window window; choice.since && choice.until && choice.since->anchor == choice.until->anchor) {
        set_times(window, choice, 0);
    }
    for (const std::string& thread : choice.threads) {
        if (!is_thread_numbers(thread)) {
            fail(Fault::usage, "--follow takes threads by their numbers, and not as '{}'", thread);
        }
    }
    if (choice.ranks) {
        std::ignore = ranks_among(*choice.ranks, {});
    }
}

// Filters and prints, with the definitions as they grow.
class RowWriter {
public:
    RowWriter(const Context& context, const Glossary& glossary, const FollowOptions& options, LiveOutput output)
        : context_(&context), glossary_(&glossary), options_(&options), claim_(std::move(output)) {
        filter_.kinds = options.choice.kinds.value_or(Filter::all_kinds);
        // Making a printer checks the columns.
        OutputFile nowhere = OutputFile::scratch(context.tmpdir, std::uint64_t{1} << 20U);
        std::ignore = create_event_printer(glossary.definitions, nowhere, {.table = options.table});
    }

    [[nodiscard]] bool has_begun() const { return output_.has_value(); }

    void print(Slice slice) {
        if (!origin_) {
            set_times(filter_.window, options_->choice, slice.first_time());
            origin_ = options_->relative ? slice.first_time() : 0;
        }
        update_filter(slice);
        filter_.apply(slice);
        if (slice.empty()) {
            return;
        }
        if (slice.first_time() < printed_through_ && !std::exchange(has_noted_order_, true)) {
            context_->note(
                "some events came late, and are printed out of order; --hold sets how long to wait for them");
        }
        printed_through_ = std::max(printed_through_, slice.last_time());
        printer().prepare(std::make_shared<Slice>(std::move(slice)))();
        output_->flush();
    }

    void finish() {
        printer().finish();
        output_->commit();
    }

private:
    Sink& printer() {
        if (!printer_) {
            printer_ = create_event_printer(glossary_->definitions, output_.emplace(claim_.begin()),
                                            {.table = options_->table, .origin = origin_.value_or(0)});
        }
        return *printer_;
    }

    void update_filter(const Slice& slice) {
        const Choice& choice = options_->choice;
        std::vector<LocationInfo> locations;
        for (const Run& run : slice.runs) {
            locations.push_back({.location = run.location});
        }
        filter_.threads = threads_matching(Context(), locations, choice.threads);
        if (!choice.names.is_everything() && filter_.names.size() != glossary_->definitions.names.size()) {
            filter_.names = choice.names.flags(Context(), glossary_->definitions);
        }
        if (choice.ranks && std::exchange(rank_count_, glossary_->ranks.size()) != glossary_->ranks.size()) {
            filter_.window.ranks = ranks_among(*choice.ranks, glossary_->ranks);
        }
    }

    const Context* context_;
    const Glossary* glossary_;
    const FollowOptions* options_;
    LiveOutput claim_;
    std::optional<OutputFile> output_;
    std::optional<Time> origin_;
    std::unique_ptr<Sink> printer_;
    Filter filter_;
    std::size_t rank_count_ = 0;
    Time printed_through_ = earliest_time;
    bool has_noted_order_ = false;
};

}  // namespace

void follow(const Context& context, std::vector<std::string> paths, const FollowOptions& options,
            const std::function<LiveOutput()>& open) {
    check(options);
    Job job(context, std::move(paths), options.expected_ranks);
    RowWriter rows(context, job.glossary(), options, open());
    const auto print_through = [&](Time horizon) {
        for (Slice slice = job.take(horizon); !slice.empty(); slice = job.take(horizon)) {
            rows.print(std::move(slice));
        }
    };
    for (Backoff backoff(options.timeout); !job.awaited().empty(); backoff.pause()) {
        if (job.read_on()) {
            // The ranks that outlive a lost one mostly hang, so they get only a moment for their last words.
            const bool is_doomed = job.has_loss() && !context.salvage;
            backoff = Backoff(is_doomed ? Timeout(std::min(options.hold, options.timeout.span)) : options.timeout);
        } else if (backoff.has_run_out([&] { return job.any_writer_lives(); })) {
            break;
        }
        if (const std::optional<Time> horizon = job.horizon(options.hold)) {
            print_through(*horizon);
        }
    }
    print_through(latest_time);
    // The rows that there are stand, whatever follows. Without any, a failure leaves an earlier output as it was.
    const bool has_rows = rows.has_begun();
    if (has_rows) {
        rows.finish();
    }
    job.conclude(fmt::format("nothing has come for {:g} s", options.timeout.span.count()));

    // Only now is it known whether the filter names something that the trace lacks.
    const Glossary& glossary = job.glossary();
    std::ignore = options.choice.names.flags(context, glossary.definitions);
    if (options.choice.ranks && job.awaited().empty()) {
        std::ignore =
            parse_ranks(*options.choice.ranks, "--rank", std::vector(glossary.ranks.begin(), glossary.ranks.end()));
    }
    if (!has_rows) {
        rows.finish();
    }
}

}  // namespace muster::trace::live
