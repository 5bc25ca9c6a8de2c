#include <muster/array/live/live_merge.hpp>

#include <muster/array/copy/chunk_shape.hpp>
#include <muster/array/copy/tile_values.hpp>
#include <muster/array/native/sink.hpp>
#include <muster/array/select/rounding_rules.hpp>
#include <muster/base/fail.hpp>

namespace muster::array {
namespace {

class Merger {
public:
    Merger(const Context& context, const LiveMerge& merge, FrameOutlet& outlet, Schedule* schedule)
        : context_(&context),
          merge_(&merge),
          schedule_(schedule),
          sink_(create_native_by_steps(context, outlet)),
          rounding_(merge.request),
          unseen_(merge.request.variables.begin(), merge.request.variables.end()) {}

    void add(Sources sources, bool is_last) {
        const Dataset dataset =
            join_sources(*context_, [&](const Context&) { return std::move(sources); }, merge_->join);
        Selection selection = choose(dataset);
        rounding_.apply(dataset, selection.choices);
        std::erase_if(selection.choices, [&](const Choice& choice) {
            return choice.variable.constant && !is_due(dataset, choice, is_last);
        });
        for (Choice& choice : selection.choices) {
            // Whether the ranks will ever differ on it is for the reader to find, as it is in their own files.
            if (choice.variable.axes == 0 && merge_->join.overlap == Overlap::refuse) {
                choice.variable.local = true;
            }
        }
        const bool fits_layout = flaw_in(merge_->layout, dataset, selection).empty();
        copy_shared({.dataset = dataset, .selection = selection, .layout = fits_layout ? merge_->layout : Layout()},
                    *sink_, schedule_);
    }

    void check_all_were_seen() const {
        if (!unseen_.empty()) {
            fail(Fault::usage, "no step had a variable '{}'", *unseen_.begin());
        }
        rounding_.require_all_used("the job");
    }

private:
    Selection choose(const Dataset& dataset) {
        Request request{.excluded = merge_->request.excluded};
        std::ranges::copy_if(merge_->request.variables, std::back_inserter(request.variables),
                             [&](const std::string& text) { return names_any(dataset, text); });
        std::ranges::for_each(request.variables, [&](const std::string& text) { unseen_.erase(text); });
        return request.variables.empty() && !merge_->request.variables.empty() ? Selection{.steps = dataset.steps()}
                                                                               : select(dataset, request);
    }

    // Ranks may put their parts of a constant at different times. It is written once, as soon as it is whole.
    bool is_due(const Dataset& dataset, const Choice& choice, bool is_last) {
        std::size_t contributions = 0;
        bool is_whole = !choice.steps.empty() &&
                        (is_last || (choice.variable.axes > 0 && !choice.variable.local) ||
                         dataset.join().holdings(choice.number, no_step).size() == dataset.join().sources().size());
        for (JoinedField& part :
             choice.steps.empty() ? std::vector<JoinedField>() : join_fields(dataset, choice, no_step)) {
            contributions += part.contributions.size();
            is_whole = is_whole && (is_last || Assembly(dataset, choice, std::move(part)).partition().holes().empty());
        }
        if (const auto written = written_.find(choice.variable.name); written != written_.end()) {
            if (contributions > written->second) {
                check_again(dataset, choice);
                written->second = contributions;
            }
            return false;
        }
        if (is_whole) {
            written_[choice.variable.name] = contributions;
        }
        return is_whole || (is_last && choice.steps.empty());
    }

    // Later parts can only repeat what is there, and reading them together shows whether they do.
    static void check_again(const Dataset& dataset, const Choice& choice) {
        if (choice.variable.local || choice.variable.axes == 0) {
            fail(Fault::conflict, "{}: the constant '{}' has got more values after it was written", dataset.name(),
                 choice.variable.name);
        }
        struct Idle final : Sink {
            Commit prepare(const OutputField& /*field*/, const Chunk& /*chunk*/, OutputTile& /*tile*/) override {
                return {};
            }
        } idle;
        copy(dataset, {.choices = {choice}}, idle);
    }

    const Context* context_;
    const LiveMerge* merge_;
    Schedule* schedule_;
    std::unique_ptr<Sink> sink_;
    RoundingRules rounding_;
    std::set<std::string> unseen_;
    /// Constants, and of how many contributions each was made.
    std::map<std::string, std::size_t> written_;
};

// Keeps the frames in memory until a step with values is whole, or they grow too large, and only then begins the file.
// Whatever is wrong with the options or the inputs has mostly shown by then.
class DeferredOutlet final : public FrameOutlet {
public:
    DeferredOutlet(const Context& context, LiveOutput output, Progress& progress)
        : context_(&context), output_(std::move(output)), progress_(&progress), claim_(context) {}

    void append(container::SealedFrame frame) override {
        if (file_) {
            return file_->append(std::move(frame));
        }
        const container::FrameType type = frame.header.type;
        has_variables_ = has_variables_ || type == variable_frame;
        const bool has_room = claim_.try_hold(claim_.held() + sizeof frame + frame.payload.capacity());
        held_.push_back(std::move(frame));
        if ((type == commit_frame && has_variables_) || !has_room) {
            begin();
        }
    }

    void finish() override {
        if (!file_) {
            begin();
        }
        file_->finish();
    }

private:
    void begin() {
        file_.emplace(*context_, output_.begin());
        progress_->has_begun = true;
        for (container::SealedFrame& frame : std::exchange(held_, {})) {
            file_->append(std::move(frame));
        }
        claim_.hold(0);
    }

    const Context* context_;
    LiveOutput output_;
    Progress* progress_;
    std::optional<LiveOutlet> file_;
    std::vector<container::SealedFrame> held_;
    Claim claim_;
    bool has_variables_ = false;
};

}  // namespace

Error Progress::explain(const Error& error) const {
    if (!has_begun || !last || error.fault() == Fault::closed_pipe) {
        return error;
    }
    return {error.fault(), fmt::format("{}; {} has the steps up to {}", error.what(), output, *last),
            error.hint().empty() ? "'muster recover' saves them" : error.hint()};
}

void merge_live(const Context& context, StepSupply& supply, const LiveMerge& merge, FrameOutlet& outlet,
                Progress& progress, Schedule* schedule) {
    if (!merge.request.steps.empty() || merge.join.concat || !merge.join.step_pattern.empty() ||
        merge.join.expected_ranks) {
        fail(Fault::usage, "--step, --step-from, --concat and --expect are for files that are finished");
    }
    supply.accepts_gaps = merge.join.accepts_missing();
    Merger merger(context, merge, outlet, schedule);
    std::optional<Step>& last = progress.last;
    StepStatus status = supply.wait(merge.timeout);
    for (; status == StepStatus::ready; status = supply.wait(merge.timeout)) {
        Sources sources = supply.sources();
        const Step step = (*std::ranges::find_if(sources, [](const auto& source) { return !source->steps().empty(); }))
                              ->steps()
                              .front();
        if (last && step <= *last) {
            fail(Fault::conflict, "a file with step {} has appeared after step {} was written", step, *last);
        }
        merger.add(std::move(sources), false);
        last = step;
        supply.release();
    }
    if (status == StepStatus::ended) {
        merger.add(supply.sources(), true);
        supply.release();
        merger.check_all_were_seen();
    } else {
        const std::string waited =
            status == StepStatus::not_yet ? fmt::format("gave up after {} s: ", merge.timeout.span.count()) : "";
        const Error error(Fault::truncated, waited + supply.holdup());
        if (!last || !context.salvage) {
            throw Error(error);
        }
        progress.shortfall = progress.explain(error).what();
        context.salvage_or_throw(progress.explain(error), "it ends there");
    }
    outlet.finish();
}

void merge_live(const Context& context, StepSupply& supply, const LiveMerge& merge, LiveOutput output) {
    Progress progress{.output = output.name()};
    DeferredOutlet outlet(context, std::move(output), progress);
    try {
        merge_live(context, supply, merge, outlet, progress);
    } catch (const Error& error) {
        throw progress.explain(error);
    }
}

}  // namespace muster::array
