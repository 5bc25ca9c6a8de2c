#include <muster/operations/trace_merge.hpp>

#include <muster/formats/multi_file.hpp>
#include <muster/operations/conversion.hpp>
#include <muster/operations/verification.hpp>
#include <muster/trace/clocks/skew.hpp>
#include <muster/trace/query/extract.hpp>

#include <fmt/ranges.h>

namespace muster::operations {
namespace {

class TraceConversion final : public Conversion {
public:
    TraceConversion(Team& team, const TraceMerge& merge, const Output& output)
        : team_(&team), merge_(&merge), output_(&output) {}

    [[nodiscard]] std::span<const std::string> arguments() const override { return merge_->inputs; }

    [[nodiscard]] Accounts open(const Claim& claim) override {
        const std::vector<Input> inputs = list_inputs(team_->context(), merge_->inputs, output_->path);
        claim(inputs);
        formats::TraceOpenOptions options = merge_->options;
        options.one_pass = !output_->verifies && !output_->removes_inputs && merge_->ranks.empty();
        trace_.emplace(formats::open_trace(team_->context(), inputs, options));
        if (!merge_->ranks.empty()) {
            filter_.window.ranks = trace::parse_ranks(fmt::format("{}", fmt::join(merge_->ranks, ",")), "--rank",
                                                      ranks_of(trace_->definitions()));
            chosen_ = trace::definitions_for(*trace_, filter_);
        }
        if (trace_->summary() && !chosen_) {
            trace::note_skew(team_->context(), *trace_->summary());
        }
        return trace_->parts().accounts();
    }

    void write() override {
        fill(*formats::create_trace_sink(team_->context(), *output_->format, definitions(), team_->file()));
    }

    void verify() override {
        fill(*create_trace_verifier(team_->context(), *output_->format, definitions(), team_->file()));
        if (ranks_of(definitions()) != ranks_of(trace_->definitions())) {
            team_->context().omit("--rank leaves out some of the inputs' ranks");
        }
    }

private:
    [[nodiscard]] const trace::Definitions& definitions() const { return chosen_ ? *chosen_ : trace_->definitions(); }

    void fill(trace::Sink& sink) const {
        const trace::StreamPointer events = chosen_ ? trace::extract(*trace_, filter_) : trace_->read();
        pump(team_->context(), *events, sink, chosen_ ? 0 : trace_->event_count());
    }

    Team* team_;
    const TraceMerge* merge_;
    const Output* output_;
    std::optional<trace::Trace> trace_;
    trace::Filter filter_;
    std::optional<trace::Definitions> chosen_;
};

}  // namespace

void merge_traces(const Context& context, const TraceMerge& merge, const Output& output) {
    Audit audit(context);
    Team team(audit.context());
    TraceConversion conversion(team, merge, output);
    convert(team, audit, conversion, output);
}

}  // namespace muster::operations
