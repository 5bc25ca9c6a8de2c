#include <muster/array/reduce/survey.hpp>

#include <muster/array/copy/output_field.hpp>
#include <muster/array/copy/work_limit.hpp>
#include <muster/base/fail.hpp>

namespace muster::array {
namespace {

class SurveySink final : public Sink {
public:
    SurveySink(const Context& context, std::vector<const Outcome*> outcomes)
        : outcomes_(std::move(outcomes)), limit_(context), first_fields_(outcomes_.size()) {}

    [[nodiscard]] Needs begin(const Delivery& /*delivery*/) override { return {.holes = Needs::Holes::skipped}; }

    [[nodiscard]] Commit begin_field(OutputField& field) override {
        const Assembly& assembly = field.assembly;
        const Variable& variable = assembly.choice().variable;
        const Box& window = assembly.region().window();
        field.chunks.clear();
        if (!limit_.take(assembly, static_cast<double>(volume(window.shape)))) {
            throw WorkLimit::refusal(assembly.dataset().name(), variable, assembly.joined().shape);
        }
        const Outcome* outcome = outcomes_[field.choice];
        if (window.empty() || !field.holes.empty()) {
            with_holes.insert(outcome);
        }
        std::optional<Cut>& first = first_fields_[field.choice];
        const Cut own{assembly.joined().step, assembly.joined().shape, window};
        first = first.value_or(own);
        if (outcome->groups && (own.shape != first->shape || window != first->window)) {
            const auto text = [&](const Cut& cut) {
                return own.shape != first->shape ? "the shape " + to_text(cut.shape) : "the box " + to_text(cut.window);
            };
            throw Error(
                Fault::conflict,
                fmt::format("{}: {} has {}, and at step {} {}", assembly.dataset().name(), describe(variable, own.step),
                            text(own), first->step, text(*first)),
                "steps are reduced cell by cell; --step chooses those that are alike, and --exclude leaves it out");
        }
        return {};
    }

    [[nodiscard]] Commit prepare(const OutputField& /*field*/, const Chunk& /*chunk*/, OutputTile& /*tile*/) override {
        return {};
    }

    std::set<const Outcome*> with_holes;

private:
    struct Cut {
        Step step;
        Coords shape;
        Box window;
    };

    std::vector<const Outcome*> outcomes_;
    WorkLimit limit_;
    std::vector<std::optional<Cut>> first_fields_;
};

}  // namespace

std::set<const Outcome*> survey_inputs(const Dataset& dataset, const std::vector<Step>& steps,
                                       std::span<const Outcome> outcomes) {
    Selection selection{.steps = steps};
    std::vector<const Outcome*> surveyed;
    for (const Outcome& outcome : outcomes) {
        if (outcome.choice != nullptr) {
            selection.choices.push_back(*outcome.choice);
            surveyed.push_back(&outcome);
        }
    }
    SurveySink sink(dataset.context(), std::move(surveyed));
    copy(dataset, selection, sink);
    return std::move(sink.with_holes);
}

}  // namespace muster::array
