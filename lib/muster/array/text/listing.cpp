#include <muster/array/text/listing.hpp>

#include <muster/array/element_text.hpp>
#include <muster/array/select/region.hpp>

#include <fmt/ranges.h>

namespace muster::array {
namespace {

constexpr auto right = Column::Align::right;

void for_each_contribution(const Dataset& dataset, const Choice& choice,
                           const std::function<void(Step, const Contribution&)>& visit) {
    for (const Step step : choice.steps) {
        for (const JoinedField& part : join_fields(dataset, choice, step)) {
            const Region region(choice, part);
            for (const Contribution& contribution : part.contributions) {
                if (choice.subscripts.empty() || region.meets(contribution.chunk->box)) {
                    visit(step, contribution);
                }
            }
        }
    }
}

std::string shape_text(const Choice& choice, const Summary& summary) {
    if (choice.variable.local || summary.shapes.empty()) {
        return choice.variable.local ? "local" : "";
    }
    return to_text(summary.shapes.front().second) +
           (summary.shapes.size() > 1 ? " to " + to_text(summary.shapes.back().second) : "");
}

// Never rounded up to 100%, so that one missing cell shows.
std::string coverage_text(double coverage) {
    return coverage >= 1 ? "100%" : fmt::format("{:.4g}%", std::min(coverage * 100, 99.99));
}

void add_attributes(Rows& rows, const std::vector<Attribute>& attributes) {
    std::string text;
    JsonWriter json(text);
    write_attributes(json, attributes);
    attributes.empty() ? rows.empty() : rows.json(text);
}

ByteView end_of(const Summary& summary, bool greatest) {
    const std::size_t size = summary.range.size() / 2;
    return ByteView(summary.range).subspan(greatest ? size : 0, size);
}

enum VariableColumn : std::uint8_t {
    name,
    dtype,
    shape,
    axes,
    steps,
    time,
    chunks,
    coverage,
    min,
    max,
    nans,
    infinities,
    attributes
};

void add_variable_cell(Rows& rows, std::size_t column, const Choice& choice, const Summary& summary) {
    const Variable& variable = choice.variable;
    switch (column) {
        case name:
            return rows.text(variable.name);
        case dtype:
            return rows.text(variable.type.name());
        case shape:
            return rows.text(shape_text(choice, summary));
        case axes:
            return rows.text(fmt::format("{}", fmt::join(variable.axis_names, ",")));
        case steps:
            return rows.text(variable.constant ? "constant" : steps_text(choice.steps));
        case time:
            return summary.first_date.empty() && summary.last_date.empty() ? rows.empty()
                   : summary.first_date == summary.last_date               ? rows.text(summary.first_date)
                                                             : rows.text(summary.first_date + "/" + summary.last_date);
        case chunks:
            return rows.number(summary.chunks);
        case coverage:
            return rows.text(coverage_text(summary.coverage));
        case nans:
        case infinities:
            return summary.counts ? rows.number(column == nans ? summary.counts->nans : summary.counts->infinities)
                                  : rows.empty();
        case attributes:
            return add_attributes(rows, variable.attributes);
        default:
            return summary.range.empty() ? rows.empty()
                                         : write_element(rows, variable.type, end_of(summary, column == max));
    }
}

void write_numbers(JsonWriter& json, std::span<const std::int64_t> numbers) {
    json.begin_array();
    for (const std::int64_t number : numbers) {
        json.number(number);
    }
    json.end_array();
}

void write_optional(JsonWriter& json, std::int64_t number, std::int64_t none) {
    number == none ? json.null() : json.number(number);
}

void write_variable(JsonWriter& json, const Choice& choice, const Summary& summary) {
    const Variable& variable = choice.variable;
    const auto element = [&](std::string_view key, ByteView value) {
        json.key(key);
        value.empty() ? static_cast<void>(json.null()) : write_element(json, variable.type, value);
    };
    json.key("name").string(variable.name).key("dtype").string(variable.type.name()).key("shape");
    summary.shapes.empty() ? static_cast<void>(json.null()) : write_numbers(json, summary.shapes.front().second);
    if (summary.shapes.size() > 1) {
        json.key("shapes").begin_array();
        for (const auto& [step, lengths] : summary.shapes) {
            write_numbers(json.begin_object().key("step").number(step).key("shape"), lengths);
            json.end_object();
        }
        json.end_array();
    }
    json.key("axes").begin_array();
    for (const std::string& axis : variable.axis_names) {
        json.string(axis);
    }
    json.end_array().key("constant").boolean(variable.constant).key("local").boolean(variable.local);
    write_numbers(json.key("steps"), variable.constant ? std::span<const Step>() : choice.steps);
    if (!summary.first_date.empty() || !summary.last_date.empty()) {
        json.key("time").begin_array().string(summary.first_date).string(summary.last_date).end_array();
    }
    json.key("chunks").number(summary.chunks).key("coverage").number(summary.coverage);
    element("min", end_of(summary, false));
    element("max", end_of(summary, true));
    element("fill", variable.fill);
    write_attributes(json.key("attributes"), variable.attributes);
    write_optional(json.key("nans"), summary.counts ? summary.counts->nans : -1, -1);
    write_optional(json.key("infinities"), summary.counts ? summary.counts->infinities : -1, -1);
}

void write_box(JsonWriter& json, Step step, const Contribution& contribution) {
    write_optional(json.begin_object().key("step"), step, no_step);
    write_numbers(json.key("offset"), contribution.chunk->box.origin);
    write_numbers(json.key("count"), contribution.chunk->box.shape);
    write_optional(json.key("rank"), contribution.chunk->writer, no_rank);
    json.key("file").string(contribution.source().name()).end_object();
}

}  // namespace

void print_variables(const Dataset& dataset, const Selection& selection, OutputFile& output,
                     const TableOptions& options, Ranges ranges) {
    const std::vector<Summary> summaries = summarise(dataset, selection, ranges);
    const bool has_dates =
        std::ranges::any_of(summaries, [](const Summary& summary) { return !summary.first_date.empty(); });
    Column dates = Column::of_text("time", 2);
    dates.on_request = !has_dates;
    const auto counts_column = [&](const char* heading, std::int64_t ValueCounts::* count) {
        const auto has_any = [&](const Summary& summary) { return summary.counts && (*summary.counts).*count > 0; };
        return Column{.name = heading, .align = right, .on_request = std::ranges::none_of(summaries, has_any)};
    };
    Table table(output,
                {Column::of_text("name"),
                 {"dtype"},
                 {"shape"},
                 Column::of_text("axes"),
                 Column::of_text("steps"),
                 dates,
                 Column::of_numbers("chunks", 2),
                 {"coverage", right},
                 Column::of_floats("min", 1),
                 Column::of_floats("max", 1),
                 counts_column("nans", &ValueCounts::nans),
                 counts_column("infinities", &ValueCounts::infinities),
                 Column::of_text("attributes", 3)},
                options);
    Rows rows(table);
    for (std::size_t i = 0; i < summaries.size(); ++i) {
        for (const std::size_t column : table.chosen()) {
            add_variable_cell(rows, column, selection.choices[i], summaries[i]);
        }
        rows.end_row();
    }
    const bool shows_attributes = std::ranges::count(table.chosen(), std::size_t{attributes}) > 0;
    if (shows_attributes && !dataset.attributes().empty()) {
        for (const std::size_t column : table.chosen()) {
            if (column == attributes) {
                add_attributes(rows, dataset.attributes());
            } else {
                column == name ? rows.text("/") : rows.empty();
            }
        }
        rows.end_row();
    }
    table.print(rows);
    table.finish();
}

void print_chunks(const Dataset& dataset, const Selection& selection, OutputFile& output, const TableOptions& options) {
    constexpr std::size_t batch_size = std::size_t{1} << 16U;
    Table table(output, {{"name"}, {"step", right}, {"offset"}, {"count"}, {"rank", right}, Column::of_text("file")},
                options);
    Rows rows(table);
    const auto number = [&](std::int64_t value, std::int64_t none) {
        value == none ? rows.empty() : rows.number(value);
    };
    const auto coords = [&](const Coords& values) { values.empty() ? rows.empty() : rows.text(to_text(values)); };
    for (const Choice& choice : selection.choices) {
        for_each_contribution(dataset, choice, [&](Step step, const Contribution& contribution) {
            const std::array<std::function<void()>, 6> cells{[&] { rows.text(choice.variable.name); },
                                                             [&] { number(step, no_step); },
                                                             [&] { coords(contribution.chunk->box.origin); },
                                                             [&] { coords(contribution.chunk->box.shape); },
                                                             [&] { number(contribution.chunk->writer, no_rank); },
                                                             [&] { rows.text(contribution.source().name()); }};
            for (const std::size_t column : table.chosen()) {
                cells.at(column)();
            }
            rows.end_row();
            if (rows.size_in_bytes() > batch_size) {
                table.print(rows);
                rows.clear();
            }
        });
    }
    table.print(rows);
    table.finish();
}

void print_json(const Dataset& dataset, const Selection& selection, OutputFile& output, bool with_boxes,
                Ranges ranges) {
    const std::vector<Summary> summaries = summarise(dataset, selection, ranges);
    std::set<std::string_view> formats;
    for (const auto& source : dataset.join().sources()) {
        formats.insert(source->contents().format);
    }
    std::string text;
    JsonWriter json(text);
    json.begin_object().key("format").string(fmt::format("{}", fmt::join(formats, ",")));
    write_numbers(json.key("steps"), selection.steps);
    write_attributes(json.key("attributes"), dataset.attributes());
    json.key("variables").begin_array();
    for (std::size_t i = 0; i < summaries.size(); ++i) {
        write_variable(json.begin_object(), selection.choices[i], summaries[i]);
        if (with_boxes) {
            json.key("boxes").begin_array();
            for_each_contribution(dataset, selection.choices[i], [&](Step step, const Contribution& contribution) {
                write_box(json, step, contribution);
                output.write(as_bytes(text));
                text.clear();
            });
            json.end_array();
        }
        json.end_object();
    }
    json.end_array().end_object();
    output.write(as_bytes(text + '\n'));
}

}  // namespace muster::array
