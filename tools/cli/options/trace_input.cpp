#include <cli/options/trace_input.hpp>

#include <cli/options/setting.hpp>

namespace muster::cli {

void add_partial_option(Invocation& call, bool& is_partial) {
    call.flag("--partial", is_partial, "Accept that the logs of some of the job's ranks are missing");
}

TraceInput::TraceInput(Invocation& call) : context_(&call.context()), inputs_(call) {
    call.repeated("--as-rank", "FILE=N", "Take a file of one rank for rank N", setting(own_, "as-rank"));
}

trace::Trace TraceInput::open(std::span<const Input> inputs, Passes passes) const {
    return formats::open_trace(*context_, inputs, open_options(passes));
}

formats::TraceOpenOptions TraceInput::open_options(Passes passes) const {
    return {.from = inputs_.from(),
            .expected_ranks = inputs_.expected_ranks(),
            .one_pass = passes == Passes::one,
            .assigned_ranks = own_.assigned_ranks};
}

}  // namespace muster::cli
