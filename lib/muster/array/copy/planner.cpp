#include <muster/array/copy/planner.hpp>

#include <muster/base/threads/parallel.hpp>

#include <atomic>

namespace muster::array {
namespace {

constexpr std::uint64_t bytes_for_each_planned_box = 256;

}  // namespace

Planner::Planner(const Dataset& dataset, const Selection& selection)
    : dataset_(&dataset),
      selection_(&selection),
      most_boxes_(batch_bytes(dataset.context(), {.best = 1U << 21U}) / bytes_for_each_planned_box),
      boxes_in_largest_(dataset.join().sources().size()) {}

std::optional<PlannedField> Planner::next(Step step) {
    if (pending_.empty()) {
        list_more();
        plan_ahead();
    }
    if (pending_.empty() || pending_.front().field.step != step) {
        return std::nullopt;
    }
    Pending first = std::move(pending_.front());
    pending_.pop_front();
    if (!first.is_planned) {
        boxes_in_largest_ = std::max<std::uint64_t>(boxes_in_largest_, plan(first));
    }
    if (first.error) {
        std::rethrow_exception(first.error);
    }
    return std::move(first.field);
}

void Planner::list_more() {
    constexpr std::uint64_t most_fields = 512;
    const std::uint64_t count = std::clamp<std::uint64_t>(most_boxes_ / boxes_in_largest_, 1, most_fields);
    for (; next_step_ <= selection_->steps.size(); ++next_step_, next_choice_ = 0) {
        const Step step = next_step_ == 0 ? no_step : selection_->steps[next_step_ - 1];
        for (; next_choice_ < selection_->choices.size(); ++next_choice_) {
            if (pending_.size() == count) {
                return;
            }
            if (std::ranges::binary_search(selection_->choices[next_choice_].steps, step)) {
                pending_.push_back({.field = {.choice = next_choice_, .step = step}});
            }
        }
    }
}

void Planner::plan_ahead() {
    // Fewer are planned sooner than threads start. The parts of a split are small, whatever the dataset is.
    constexpr std::uint64_t least_boxes = 1024;
    if (pending_.size() < 2 || pending_.size() * boxes_in_largest_ < least_boxes || selection_->choices[0].finder) {
        return;
    }
    // Fields may have far more boxes than those before them. What has no room then waits for its turn.
    std::atomic<std::uint64_t> boxes = 0;
    std::vector<std::uint64_t> counts(pending_.size());
    parallel_for(dataset_->context(), pending_.size(), [&](std::size_t i) {
        if (boxes <= most_boxes_) {
            boxes += counts[i] = plan(pending_[i]);
        }
    });
    boxes_in_largest_ = std::max(boxes_in_largest_, std::ranges::max(counts));
}

std::size_t Planner::plan(Pending& pending) const {
    PlannedField& field = pending.field;
    const Choice& choice = selection_->choices[field.choice];
    std::size_t chunks = 0;
    pending.is_planned = true;
    try {
        for (JoinedField& block : join_fields(*dataset_, choice, field.step)) {
            const std::size_t own = block.contributions.size();
            const Assembly& assembly = field.blocks.emplace_back(*dataset_, choice, std::move(block));
            field.meets_all_chunks = field.meets_all_chunks && assembly.joined().contributions.size() == own;
            chunks += own;
        }
    } catch (const Error& /*error*/) {
        pending.error = std::current_exception();
    }
    return chunks;
}

}  // namespace muster::array
