#include <muster/array/join/inspection.hpp>

#include <muster/array/numbers.hpp>

#include <memory_resource>
#include <unordered_set>

namespace muster::array {

void for_each_definition(const Sources& sources, const std::function<void(const Source&, std::size_t)>& visit) {
    std::pmr::monotonic_buffer_resource memory;
    std::pmr::unordered_set<const void*> lists(sources.size(), &memory);
    std::pmr::unordered_set<const void*> seen(sources.size(), &memory);
    for (const auto& source : sources) {
        const std::size_t count = lists.insert(&source->variables()).second ? source->variables().size() : 0;
        for (std::size_t variable = 0; variable < count; ++variable) {
            if (seen.insert(&source->definition(variable)).second) {
                visit(*source, variable);
            }
        }
    }
}

std::set<std::string, std::less<>> step_axes_of(const Sources& sources) {
    std::set<std::string, std::less<>> names;
    for (const auto& source : sources) {
        names.emplace(text_attribute(source->contents().attributes, step_axis_attribute));
    }
    return names;
}

Series read_series(const Source& source, std::size_t variable) {
    const std::vector<Step> steps = source.steps_of(variable);
    const Variable& defined = source.variables()[variable];
    Series series = defined.axes == 0 && !defined.constant && !steps.empty()
                        ? source.series(variable, steps.front(), steps.back())
                        : Series();
    if (series.steps == steps) {
        return series;
    }
    series = {};
    for (const Step step : steps) {
        for (const Chunk& chunk : source.field(variable, step).chunks) {
            // A scalar may be there once for each writer.
            const bool is_new = series.steps.empty() || series.steps.back() != step;
            if (!chunk.box.empty() && (is_new || defined.axes > 0)) {
                std::uint8_t* const cells = series.values.extend(volume(chunk.box.shape) * defined.type.size);
                source.read({variable, step, &chunk}, View::dense(cells, defined.type.size, chunk.box),
                            {.wanted = &chunk.box});
                series.steps.resize(series.steps.size() + (is_new ? 1 : 0), step);
            }
        }
    }
    return series;
}

}  // namespace muster::array
