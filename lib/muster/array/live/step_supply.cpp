#include <muster/array/live/step_supply.hpp>

#include <fmt/core.h>

#include <set>

namespace muster::array {

std::optional<Step> StepSupply::next_step() const {
    std::optional<Step> next;
    for (const Writer& writer : writers_) {
        if (writer.steps.whole_steps() > 0) {
            next = std::min(writer.steps.first_step(), next.value_or(writer.steps.first_step()));
        }
    }
    return next;
}

// Of those that the writers say there are, but that have not the next step, or no file at all if there is none.
std::optional<std::int64_t> StepSupply::absent_rank() const {
    const std::optional<Step> next = next_step();
    std::set<std::int64_t> ranks;
    std::int64_t count = 0;
    for (const Writer& writer : writers_) {
        if (!next || (writer.steps.whole_steps() > 0 && writer.steps.first_step() == *next)) {
            ranks.insert(writer.steps.identity().rank);
            count = std::max(count, writer.steps.identity().writers);
        }
    }
    std::int64_t rank = 0;
    while (ranks.contains(rank)) {
        ++rank;
    }
    return rank < count ? std::optional(rank) : std::nullopt;
}

StepStatus StepSupply::status() {
    for (const StepStatus state : {StepStatus::writer_lost, StepStatus::ready}) {
        const auto late = std::ranges::find_if(
            writers_, [&](const Writer& writer) { return writer.state == state && writer.steps.whole_steps() == 0; });
        if (late != writers_.end()) {
            const bool is_lost = state == StepStatus::writer_lost;
            holdup_ = fmt::format("{}: {}{}{}", late->steps.name(),
                                  is_lost ? "its writer has gone without closing it" : "has no new step",
                                  late->remark.empty() ? "" : "; ", late->remark);
            return is_lost ? state : StepStatus::not_yet;
        }
    }
    if (writers_.empty()) {
        holdup_ = "no dump has appeared";
        return StepStatus::not_yet;
    }
    const std::optional<Step> next = next_step();
    if (const std::optional<std::int64_t> rank = absent_rank()) {
        const bool has_file =
            std::ranges::any_of(writers_, [&](const Writer& writer) { return writer.steps.identity().rank == *rank; });
        holdup_ = has_file ? fmt::format("rank {} has not written step {}", *rank, next.value_or(0))
                           : fmt::format("rank {} has no file among the inputs", *rank);
        if (!has_file || !accepts_gaps) {
            return may_grow_ && !has_file ? StepStatus::not_yet : StepStatus::writer_lost;
        }
    }
    return next ? StepStatus::ready : StepStatus::ended;
}

Sources StepSupply::sources() const {
    const std::optional<Step> next = next_step();
    Sources sources;
    for (const Writer& writer : writers_) {
        const bool has_steps = writer.steps.whole_steps() > 0;
        if (!has_steps || writer.steps.first_step() == next) {
            sources.push_back(writer.steps.source(has_steps));
        }
    }
    return sources;
}

void StepSupply::release() {
    const std::optional<Step> next = next_step();
    for (Writer& writer : writers_) {
        if (writer.steps.whole_steps() > 0 && writer.steps.first_step() == next) {
            writer.steps.drop_first();
        }
    }
}

}  // namespace muster::array
