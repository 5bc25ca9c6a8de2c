#include <commands/trace/query_options.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

namespace muster::cli {

using Text = const std::string&;

FilterOptions::FilterOptions(Invocation& call) {
    const auto setting = [this](const char* option) {
        return [this, option](Text text) { choice_.set(option, text); };
    };
    call.group("Filter");
    call.option("--since", "TIME", "From this time on: 1.5, 250ms, start+10ms, end-1s", setting("since"));
    call.option("--until", "TIME", "Up to, and without, this time", setting("until"));
    call.repeated("--rank", "RANKS", "These ranks: 0-3,8", setting("rank"));
    call.repeated("--thread", "N|GLOB", "Threads of these numbers, or of such a name", setting("thread"));
    call.repeated("--name", "GLOB", "Events of such a name", setting("name"));
    call.repeated("--category", "GLOB", "Events whose name is of such a category", setting("category"));
    call.repeated("--exclude", "GLOB", "Leave out events of such a name", setting("exclude"));
    call.repeated("--kind", "KINDS", "Events of these kinds: send,recv", setting("kind"));
}

TraceInput::Passes FilterOptions::passes(bool clips) const {
    const auto needs_summary = [&](const std::optional<trace::Moment>& edge) {
        return edge && (clips || edge->anchor != trace::Moment::Anchor::zero);
    };
    return needs_summary(choice_.since) || needs_summary(choice_.until) ? TraceInput::Passes::any
                                                                        : TraceInput::Passes::one;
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
