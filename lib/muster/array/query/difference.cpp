#include <muster/array/query/difference.hpp>

#include <muster/array/codec/value_range.hpp>
#include <muster/array/conventions/meaning.hpp>
#include <muster/array/query/cell_comparison.hpp>
#include <muster/array/query/summary.hpp>
#include <muster/base/fail.hpp>

#include <fmt/ranges.h>

#include <deque>

namespace muster::array {
namespace {

constexpr std::string_view present = "present";

std::string steps_of(const Choice& choice) { return choice.variable.constant ? "constant" : steps_text(choice.steps); }

std::vector<Assembly> assemble(const Dataset& dataset, const Choice& choice, Step step) {
    std::vector<Assembly> blocks;
    const bool must_be_whole = !dataset.join().options().accepts_missing();
    for (JoinedField& part : join_fields(dataset, choice, step)) {
        blocks.emplace_back(dataset, choice, std::move(part));
        if (must_be_whole) {
            blocks.back().refuse_unstated_holes();
        }
    }
    if (const std::string missing = must_be_whole && choice.variable.local ? dataset.join().missing_ranks(step) : "";
        !missing.empty()) {
        throw Error(Fault::conflict, missing, "--partial goes on without it");
    }
    return blocks;
}

std::string shape_text(const Assembly& block) {
    const Region& region = block.region();
    return (region.window().shape == region.shape()
                ? to_text(region.shape())
                : fmt::format("{} of {}", to_text(region.window()), to_text(region.shape()))) +
           (block.choice().variable.local ? fmt::format(" on rank {}", block.joined().writer) : "");
}

// Formats with fixed shapes hold only an extract's own cells, and drop the axes that were indexed.
bool have_one_shape(const Assembly& a, const Assembly& b) {
    const Box& x = a.region().window();
    const Box& y = b.region().window();
    if (a.joined().writer != b.joined().writer) {
        return false;
    }
    if (x.axes() == y.axes()) {
        return a.region().shape() == b.region().shape() ? x == y : x.shape == y.shape;
    }
    return long_axes(x.shape) == long_axes(y.shape) && (x.shape != a.region().shape() || y.shape != b.region().shape());
}

// Where a variable lacks steps of a shared axis of time, netCDF and Zarr give it fill values.
bool has_values_at(const Dataset& dataset, Choice choice, std::vector<Step> steps) {
    const ElementType type = choice.variable.type;
    if (steps.empty() || value_range(type, std::vector<std::uint8_t>(type.size), {}).empty()) {
        return !steps.empty();
    }
    std::ranges::sort(steps);
    choice.steps = steps;
    choice.series = {};
    const Summary summary =
        summarise(dataset, {.choices = {std::move(choice)}, .steps = std::move(steps)}, Ranges::all).front();
    return summary.coverage < 1 || !summary.range.empty();
}

class Comparer {
public:
    Comparer(const Side& first, const Side& second, std::optional<Tolerance> tolerance,
             std::function<void(const StepErrors&)> each_step)
        : sides_{&first, &second}, tolerance_(tolerance), each_step_(std::move(each_step)) {}

    void compare(const Choice& a, const Choice& b) {
        const std::string& name = (sides_[0]->is_bare ? b : a).variable.name;
        const ElementType& x = a.variable.type;
        const ElementType& y = b.variable.type;
        if (x.is_text() != y.is_text() || (!x.is_text() && x != y && !tolerance_)) {
            found.push_back({.name = name, .what = "type", .first = x.name(), .second = y.name()});
            return;
        }
        if (goes_by_meaning() && have_other_units(a.variable, b.variable)) {
            found.push_back(
                {.name = name, .what = "units", .first = units_text(a.variable), .second = units_text(b.variable)});
            return;
        }
        const bool one_is_bare = sides_[0]->is_bare != sides_[1]->is_bare;
        std::optional<StepPairs> by_time = goes_by_meaning() ? pair_by_time(a, b) : std::nullopt;
        const StepPairs steps = by_time ? std::move(*by_time) : pair_by_number(a, b, one_is_bare);
        std::deque<Choice> layers;
        CellComparison cells(sides_[0]->dataset.context(), tolerance_, static_cast<double>(steps.size()));
        if (goes_by_meaning()) {
            cells.let_missing_values_agree();
        }
        if (each_step_) {
            cells.measure_errors();
        }
        for (std::size_t k = 0; k < steps.size(); ++k) {
            const auto blocks_of = [&](std::size_t side, const Choice& own, const Choice& other) {
                const Dataset& dataset = sides_.at(side)->dataset;
                return one_is_bare && sides_.at(side)->is_bare
                           ? assemble(dataset, layers.emplace_back(layer_of(dataset, own, other, k)), no_step)
                           : assemble(dataset, own, steps[k].at(side));
            };
            if (!add_blocks(blocks_of(0, a, b), blocks_of(1, b, a), cells, {.name = name, .step = steps[k][0]})) {
                break;
            }
            if (each_step_) {
                cells.take_errors([&, step = steps[k][0]](const CellErrors& errors) {
                    each_step_({.name = name, .step = step, .date = date_of(a, b, step), .errors = errors});
                });
            }
        }
        std::ranges::move(cells.result(), std::back_inserter(found));
    }

    std::vector<Difference> found;

private:
    using StepPairs = std::vector<std::array<Step, 2>>;

    [[nodiscard]] bool goes_by_meaning() const { return sides_[0]->dataset.join().options().unpack; }

    [[nodiscard]] std::string date_of(const Choice& a, const Choice& b, Step step) const {
        const StepTimes* const times = sides_[0]->is_bare ? sides_[1]->dataset.join().times_of(b.number)
                                                          : sides_[0]->dataset.join().times_of(a.number);
        return times != nullptr ? times->date_at(step) : "";
    }

    StepPairs pair_by_number(const Choice& a, const Choice& b, bool one_is_bare) {
        if (!one_is_bare && a.steps != b.steps) {
            found.push_back({.name = a.variable.name, .what = "steps", .first = steps_of(a), .second = steps_of(b)});
        }
        StepPairs pairs;
        for (const Step step : (sides_[0]->is_bare ? b : a).steps) {
            if (one_is_bare || std::ranges::binary_search(b.steps, step)) {
                pairs.push_back({step, step});
            }
        }
        return pairs;
    }

    // Nothing unless every step has a date of its own, in one calendar.
    std::optional<StepPairs> pair_by_time(const Choice& a, const Choice& b) {
        const std::array times{sides_[0]->dataset.join().times_of(a.number),
                               sides_[1]->dataset.join().times_of(b.number)};
        if (times[0] == nullptr || times[1] == nullptr || !times[0]->units().epoch().calendar ||
            !times[1]->units().epoch().calendar) {
            return std::nullopt;
        }
        if (const std::array calendars{*times[0]->units().epoch().calendar, *times[1]->units().epoch().calendar};
            calendars[0] != calendars[1]) {
            found.push_back({.name = a.variable.name,
                             .what = "calendar",
                             .first = std::string(name_of(calendars[0])),
                             .second = std::string(name_of(calendars[1]))});
            return std::nullopt;
        }
        std::map<Instant, std::array<Step, 2>> by_time;
        for (const std::size_t side : {0, 1}) {
            for (const Step step : (side == 0 ? a : b).steps) {
                const std::optional<Instant> instant = times.at(side)->at(step);
                if (!instant ||
                    std::exchange(by_time.try_emplace(*instant, std::array{no_step, no_step}).first->second.at(side),
                                  step) != no_step) {
                    return std::nullopt;
                }
            }
        }
        StepPairs pairs;
        std::array<std::vector<Step>, 2> lone;
        for (const auto& [instant, pair] : by_time) {
            if (pair[0] != no_step && pair[1] != no_step) {
                pairs.push_back(pair);
            } else {
                const std::size_t side = pair[0] != no_step ? 0 : 1;
                lone.at(side).push_back(pair.at(side));
            }
        }
        const auto first_lone = [&](std::size_t side, const Choice& choice) {
            return has_values_at(sides_.at(side)->dataset, choice, lone.at(side))
                       ? times.at(side)->date_at(lone.at(side).front())
                       : "";
        };
        if (Difference lack{
                .name = a.variable.name, .what = "times", .first = first_lone(0, a), .second = first_lone(1, b)};
            !lack.first.empty() || !lack.second.empty()) {
            found.push_back(std::move(lack));
        }
        return pairs;
    }

    // A bare array has the other's steps as its first axis, unless that has only one.
    static Choice layer_of(const Dataset& dataset, Choice bare, const Choice& other, std::size_t k) {
        const Coords shape = join_fields(dataset, bare, no_step).front().shape;
        if (!other.variable.constant && !shape.empty() && shape[0] == std::ssize(other.steps)) {
            bare.subscripts.resize(shape.size());
            bare.subscripts[0] = {.start = static_cast<std::int64_t>(k), .is_index = true};
        } else if (other.steps.size() > 1) {
            throw Error(Fault::usage,
                        fmt::format("{}: has no first axis for the {} steps of '{}'", dataset.name(),
                                    other.steps.size(), other.variable.name),
                        "--step chooses one");
        }
        return bare;
    }

    bool add_blocks(std::vector<Assembly> a, std::vector<Assembly> b, CellComparison& cells, Difference place) {
        for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
            const bool both = i < a.size() && i < b.size();
            if (!both || !(have_one_shape(a[i], b[i]) || is_one_bare_step(a[i], b[i]))) {
                place.what = "shape";
                place.first = i < a.size() ? shape_text(a[i]) : "";
                place.second = i < b.size() ? shape_text(b[i]) : "";
                found.push_back(std::move(place));
                return false;
            }
            cells.add(std::move(a[i]), std::move(b[i]));
        }
        return true;
    }

    [[nodiscard]] bool is_one_bare_step(const Assembly& a, const Assembly& b) const {
        return sides_[0]->is_bare != sides_[1]->is_bare && a.joined().writer == b.joined().writer &&
               long_axes(a.region().window().shape) == long_axes(b.region().window().shape);
    }

    std::array<const Side*, 2> sides_;
    std::optional<Tolerance> tolerance_;
    std::function<void(const StepErrors&)> each_step_;
};

// What only one side can select is a difference, and no mistake.
std::optional<Difference> select_both(const Side& first, const Side& second, const Request& request,
                                      std::array<Selection, 2>& selections) {
    std::vector<Error> errors;
    Difference lack{.what = "selection"};
    for (const auto& [side, other, selection, text] : {std::tuple(&first, &second, selections.data(), &lack.first),
                                                       std::tuple(&second, &first, &selections[1], &lack.second)}) {
        try {
            *selection = select(side->dataset, side->is_bare && !other->is_bare ? Request() : request);
            *text = present;
        } catch (const Error& error) {
            if (error.fault() != Fault::usage || !errors.empty() || first.is_bare || second.is_bare) {
                throw;
            }
            errors.push_back(error);
            *text = error.what();
        }
    }
    return errors.empty() ? std::nullopt : std::optional(lack);
}

}  // namespace

std::vector<Difference> differences(const Side& first, const Side& second, const Request& request,
                                    std::optional<Tolerance> tolerance,
                                    const std::function<void(const StepErrors&)>& each_step) {
    std::array<Selection, 2> selections;
    if (const std::optional<Difference> lack = select_both(first, second, request, selections)) {
        return {*lack};
    }
    std::vector<Choice>& ours = selections[0].choices;
    std::vector<Choice>& theirs = selections[1].choices;
    Comparer comparer(first, second, tolerance, each_step);
    if (first.is_bare || second.is_bare) {
        if (ours.size() != 1 || theirs.size() != 1) {
            throw Error(Fault::usage,
                        fmt::format("{}: is one array, and {} are selected on the other side",
                                    (first.is_bare ? first : second).dataset.name(), ours.size() * theirs.size()),
                        "choose one with -v");
        }
        comparer.compare(ours[0], theirs[0]);
        return comparer.found;
    }
    for (const Choice& choice : ours) {
        const auto other = std::ranges::find(theirs, second.dataset.find(choice.variable.name), &Choice::number);
        if (other == theirs.end()) {
            comparer.found.push_back({.name = choice.variable.name, .what = "variable", .first = std::string(present)});
        } else {
            comparer.compare(choice, *other);
            theirs.erase(other);
        }
    }
    for (const Choice& choice : theirs) {
        comparer.found.push_back({.name = choice.variable.name, .what = "variable", .second = std::string(present)});
    }
    return comparer.found;
}

void print_differences(std::span<const Difference> differences, OutputFile& output, const TableOptions& options) {
    constexpr auto right = Column::Align::right;
    Table table(output, {{"name"}, {"what"}, {"step", right}, {"index"}, {"a"}, {"b"}, {"cells", right}}, options);
    Rows rows(table);
    for (const Difference& row : differences) {
        const auto text = [&](std::string_view cell) { cell.empty() ? rows.empty() : rows.text(cell); };
        const std::array<std::function<void()>, 7> cells{
            [&] { text(row.name); },
            [&] { text(row.what); },
            [&] { row.step == no_step ? rows.empty() : rows.number(row.step); },
            [&] { text(fmt::format("{}", fmt::join(row.index, ","))); },
            [&] { text(row.first); },
            [&] { text(row.second); },
            [&] { row.cells == 0 ? rows.empty() : rows.number(row.cells); }};
        for (const std::size_t column : table.chosen()) {
            cells.at(column)();
        }
        rows.end_row();
    }
    table.print(rows);
    table.finish();
}

}  // namespace muster::array
