#include <commands/trace/query_options.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::cli {

using Text = const std::string&;

trace::Time resolve(const trace::Moment& moment, const trace::Trace& trace) {
    const trace::Extent extent = trace.summary() ? trace.summary()->total() : trace::Extent();
    if (extent.events == 0) {
        return moment.offset;
    }
    const trace::Time time = moment.resolve(extent.first, extent.last);
    if (moment.anchor == trace::Moment::Anchor::zero && (time < extent.first || time > extent.last)) {
        trace.context().note(
            fmt::format("{} lies outside the trace, which runs from {} to {}; start+TIME counts from its start",
                        moment.typed, trace::seconds_text(extent.first), trace::seconds_text(extent.last)));
    }
    return time;
}

FilterOptions::FilterOptions(Invocation& call) {
    call.group("Filter");
    call.option("--since", "TIME", "From this time on: 1.5, 250ms, start+10ms, end-1s",
                [this](Text text) { since_ = trace::parse_moment(text, "--since"); });
    call.option("--until", "TIME", "Up to, and without, this time",
                [this](Text text) { until_ = trace::parse_moment(text, "--until"); });
    call.repeated("--rank", "RANKS", "These ranks: 0-3,8", [this](Text text) { ranks_ += text + ","; });
    call.repeated("--thread", "N|GLOB", "Threads of these numbers, or of such a name", threads_);
    call.repeated("--name", "GLOB", "Events of such a name", names_.names);
    call.repeated("--category", "GLOB", "Events whose name is of such a category", names_.categories);
    call.repeated("--exclude", "GLOB", "Leave out events of such a name", names_.excluded);
    call.repeated("--kind", "KINDS", "Events of these kinds: send,recv",
                  [this](Text text) { kinds_ = kinds_.value_or(0) | trace::parse_kinds(text, "--kind"); });
}

TraceInput::Passes FilterOptions::passes(bool clips) const {
    const auto needs_summary = [&](const std::optional<trace::Moment>& edge) {
        return edge && (clips || edge->anchor != trace::Moment::Anchor::zero);
    };
    return needs_summary(since_) || needs_summary(until_) ? TraceInput::Passes::any : TraceInput::Passes::one;
}

trace::Filter FilterOptions::filter_for(const trace::Trace& trace) const {
    trace::Filter filter{.names = names_.flags(trace.context(), trace.definitions()),
                         .kinds = kinds_.value_or(trace::Filter::all_kinds),
                         .threads = trace::threads_matching(trace.context(), trace.definitions().locations, threads_)};
    trace::Window& window = filter.window;
    if (!ranks_.empty()) {
        window.ranks = trace::parse_ranks(ranks_.substr(0, ranks_.size() - 1), "--rank", ranks_of(trace.definitions()));
    }
    if (since_) {
        window.first = resolve(*since_, trace);
    }
    if (until_) {
        const trace::Time until = resolve(*until_, trace);
        if (until < window.first) {
            fail(Fault::usage, "{} lies before {}", until_->typed, since_->typed);
        }
        window.first = until == window.first ? trace::latest_time : window.first;
        window.last = std::max(until, trace::earliest_time + 1) - 1;
    }
    return filter;
}

trace::live::Choice FilterOptions::choice() const {
    return {.since = since_,
            .until = until_,
            .ranks = ranks_.empty() ? std::nullopt : std::optional(ranks_.substr(0, ranks_.size() - 1)),
            .names = names_,
            .threads = threads_,
            .kinds = kinds_.value_or(trace::Filter::all_kinds)};
}

RowOptions::RowOptions(Invocation& call) : filter_(call), output_(call) {
    call.flag("--relative", relative_, "Print times from the trace's first event");
    call.group("Rows");
    call.flag("--states", states_, "A row for each state, with its start, end and depth");
    call.flag("--messages", messages_, "A row for each matched send and receive");
    call.option("--min-duration", "TIME", "Only states that last so long; implies --states", [this](Text text) {
        least_duration_ = std::max<trace::Time>(trace::parse_time(text, "--min-duration"), 0);
        states_ = true;
    });
    call.option("--depth", "D", "Only states at this level of nesting, from 0",
                [this](Text text) { depth_ = parse_integer(text, "--depth", 0); });
}

TraceInput::Passes RowOptions::passes() const {
    return relative_ || states_ || messages_ ? TraceInput::Passes::any : filter_.passes(false);
}

trace::Question RowOptions::question_for(const trace::Trace& trace) const {
    using RowKind = trace::Question::RowKind;
    trace::Question question{.filter = filter_.filter_for(trace),
                             .rows = messages_ ? RowKind::messages : (states_ ? RowKind::states : RowKind::events),
                             .least_duration = static_cast<std::uint64_t>(least_duration_.value_or(0))};
    question.filter.depth = depth_;
    if (messages_ && (states_ || depth_)) {
        fail(Fault::usage, "--messages does not go with --states, --min-duration or --depth");
    }
    if (question.rows != RowKind::events && question.filter.kinds != trace::Filter::all_kinds) {
        fail(Fault::usage, "--kind chooses events, so it does not go with --states or --messages");
    }
    return question;
}

void RowOptions::apply_to(trace::live::FollowOptions& options) const {
    if (states_ || messages_ || depth_) {
        throw Error(Fault::usage,
                    "--follow prints events, so it does not go with --states, --messages, --min-duration or --depth",
                    "without --follow, --salvage reads what a running job has written so far");
    }
    options.choice = filter_.choice();
    options.table = output_.table_options();
    options.relative = relative_;
}

bool RowOptions::print(const trace::Trace& trace, const trace::Question& question) const {
    OutputFile file = output_.open();
    const bool has_rows = trace::print_answer(
        trace, question, file,
        {.table = output_.table_options(), .origin = relative_ ? trace.summary()->total().first : 0});
    file.commit();
    return has_rows;
}

}  // namespace muster::cli
