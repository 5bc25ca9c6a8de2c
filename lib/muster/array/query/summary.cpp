#include <muster/array/query/summary.hpp>

#include <muster/array/codec/value_range.hpp>
#include <muster/array/copy/tile_values.hpp>
#include <muster/array/copy/transfer.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/select/coordinates.hpp>

#include <fmt/core.h>

namespace muster::array {
namespace {

void widen(Summary& summary, const Variable& variable, Bytes ranges) {
    ranges.append(summary.range);
    summary.range = value_range(variable.type, ranges, variable.fill);
}

// Of the variable's fill values but its own, which are the only ones that a tile's summary knows.
ValueCounts counts_of_other_fills(const Variable& variable, const std::function<std::int64_t(const Bytes&)>& count) {
    ValueCounts all;
    for (const Bytes& fill : fill_values(variable)) {
        const ValueCounts one = value_summary(variable.type, fill, variable.fill).counts;
        const std::int64_t cells = one.nans + one.infinities > 0 ? count(fill) : 0;
        all += {.nans = one.nans * cells, .infinities = one.infinities * cells};
    }
    return all;
}

ValueCounts count_cells(const Variable& variable, ByteView elements) {
    const ValueCounts all = value_summary(variable.type, elements, variable.fill).counts;
    const ValueCounts fills = counts_of_other_fills(
        variable, [&](const Bytes& fill) { return value_summary(variable.type, elements, fill).counts.missing; });
    return {.nans = all.nans - fills.nans, .infinities = all.infinities - fills.infinities};
}

void add_counts(Summary& summary, const std::optional<ValueCounts>& counts) {
    if (summary.counts && counts) {
        *summary.counts += *counts;
    } else {
        summary.counts.reset();
    }
}

bool can_be_nan(const ElementType& type) { return !type.is_text() && type.kind >= Kind::real; }

class RangeSink final : public Sink {
public:
    explicit RangeSink(std::vector<Summary>& summaries) : summaries_(&summaries) {}

    [[nodiscard]] Commit prepare(const OutputField& field, const Chunk& /*chunk*/, OutputTile& output) override {
        const View& tile = output.cells();
        thread_local Bytes gathered;
        const Variable* variable = &field.assembly.choice().variable;
        const ByteView elements = tile.gather(gathered);
        return [summary = &(*summaries_)[field.choice], variable,
                range = range_without(fill_values(*variable), variable->type, elements),
                counts = can_be_nan(variable->type) ? count_cells(*variable, elements) : ValueCounts()] {
            add_counts(*summary, counts);
            widen(*summary, *variable, range);
        };
    }

private:
    std::vector<Summary>* summaries_;
};

// False if it would have to be read, and there is no `transfer` or too little of it is stored.
bool find_range(std::size_t number, Assembly assembly, Summary& summary, Transfer* transfer, double weight,
                bool needs_counts) {
    const Variable& variable = assembly.choice().variable;
    // Stored ranges know only the one fill value.
    const std::optional<Bytes> ranges = assembly.stored_ranges();
    if (ranges && range_without(fill_values(variable), variable.type, *ranges) ==
                      value_range(variable.type, *ranges, variable.fill)) {
        std::optional<ValueCounts> counts = ValueCounts();
        if (can_be_nan(variable.type)) {
            const bool can_tell = counts_of_other_fills(variable, [](const Bytes& /*fill*/) { return 1; }) == *counts;
            counts = can_tell ? assembly.stored_counts() : std::nullopt;
        }
        if (counts || !needs_counts) {
            widen(summary, variable, *ranges);
            add_counts(summary, counts);
            return true;
        }
    }
    if (transfer == nullptr) {
        return false;
    }
    const auto field = std::make_shared<OutputField>(OutputField{.choice = number, .assembly = std::move(assembly)});
    const Assembly& placed = field->assembly;
    for (const Box& box :
         placed.choice().filler ? std::vector{placed.region().window()} : placed.partition().covered()) {
        field->chunks.push_back({.box = box, .grain = tile_shape(box.shape, placed.type().size)});
    }
    return transfer->try_adding(field, weight);
}

void note_missing_ranks(const Dataset& dataset, const Selection& selection) {
    std::string missing = dataset.join().missing_ranks(no_step);
    for (auto step = selection.steps.begin(); missing.empty() && step != selection.steps.end(); ++step) {
        missing = dataset.join().missing_ranks(*step);
    }
    if (!missing.empty()) {
        dataset.context().note(missing);
    }
}

void add_dates(const Dataset& dataset, const Choice& choice, Summary& summary) {
    if (const StepTimes* times = choice.steps.empty() ? nullptr : dataset.join().times_of(choice.number)) {
        summary.first_date = times->date_at(choice.steps.front());
        summary.last_date = times->date_at(choice.steps.back());
    }
}

// For a time that is an axis like the others.
void add_axis_dates(const Dataset& dataset, const Assembly& assembly, Summary& summary) {
    const Variable& variable = assembly.choice().variable;
    const Box& window = assembly.region().window();
    if (!variable.constant || variable.local || volume(window.shape) == 0) {
        return;
    }
    const std::size_t number = assembly.choice().number;
    std::vector<Coordinate> coordinates = coordinates_of(dataset, number);
    if (variable.axes == 1) {
        coordinates.push_back({.number = number, .axes = {0}});
    }
    std::erase_if(coordinates, [](const Coordinate& coordinate) { return coordinate.axes.size() != 1; });
    for (const Coordinate& coordinate : coordinates) {
        const std::optional<TimeUnits> units = TimeUnits::of(dataset.variables()[coordinate.number]);
        if (!units || !units->epoch().calendar) {
            continue;
        }
        CoordinateReader reader(dataset, coordinate);
        const auto date_at = [&](std::int64_t index) {
            Box cell{.origin = window.origin, .shape = Coords(window.axes(), 1)};
            cell.origin[coordinate.axes.front()] = index;
            const auto values = reader.read(assembly, cell);
            const std::optional<Instant> instant = values ? units->instant_of(values->elements) : std::nullopt;
            return instant ? units->text(*instant) : "";
        };
        try {
            summary.first_date = date_at(window.origin[coordinate.axes.front()]);
            summary.last_date = date_at(window.end(coordinate.axes.front()) - 1);
        } catch (const Error& error) {
            dataset.context().note(fmt::format("no dates are shown: {}", error.what()));
        }
        return;
    }
}

double cells_asked_for(const Assembly& assembly) {
    const Region& region = assembly.region();
    return static_cast<double>(volume(assembly.choice().subscripts.empty() ? region.shape() : region.window().shape));
}

double cells_in(const std::vector<Box>& boxes) {
    double cells = 0;
    for (const Box& box : boxes) {
        cells += static_cast<double>(volume(box.shape));
    }
    return cells;
}

}  // namespace

std::vector<Summary> summarise(const Dataset& dataset, const Selection& selection, Ranges ranges) {
    note_missing_ranks(dataset, selection);
    std::vector<Summary> summaries(selection.choices.size(), {.counts = ValueCounts()});
    std::set<std::size_t> unranged;
    RangeSink sink(summaries);
    Transfer transfer(dataset.context(), sink, static_cast<double>(summaries.size()));
    Transfer* const reader = ranges != Ranges::stored ? &transfer : nullptr;
    for (std::size_t number = 0; number < summaries.size(); ++number) {
        const Choice& choice = selection.choices[number];
        Summary& summary = summaries[number];
        double cells = 0;
        double covered = 0;
        for (const Step step : choice.steps) {
            std::vector<JoinedField> fields = join_fields(dataset, choice, step);
            for (JoinedField& part : fields) {
                if (!choice.variable.local && (summary.shapes.empty() || summary.shapes.back().second != part.shape)) {
                    summary.shapes.emplace_back(step, part.shape);
                }
                Assembly assembly(dataset, choice, std::move(part));
                summary.chunks += choice.variable.local ? 1 : std::ssize(assembly.joined().contributions);
                cells += cells_asked_for(assembly);
                covered += cells_in(assembly.partition().covered());
                add_axis_dates(dataset, assembly, summary);
                const double weight = 1 / static_cast<double>(choice.steps.size() * fields.size());
                if (!unranged.contains(number) && !find_range(number, std::move(assembly), summary, reader, weight,
                                                              ranges == Ranges::all_with_counts)) {
                    unranged.insert(number);
                }
            }
        }
        summary.coverage = cells > 0 ? covered / cells : 1;
        add_dates(dataset, choice, summary);
    }
    transfer.flush();
    for (const std::size_t number : unranged) {
        summaries[number].range.clear();
        summaries[number].counts.reset();
        if (ranges != Ranges::stored) {
            dataset.context().note(fmt::format("{}: so little of '{}' is stored that its range is not looked for",
                                               dataset.name(), selection.choices[number].variable.name));
        }
    }
    return summaries;
}

}  // namespace muster::array
