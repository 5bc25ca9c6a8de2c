#include <muster/array/text/text_sink.hpp>

#include <muster/array/copy/tile_values.hpp>
#include <muster/array/element_text.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/select/coordinates.hpp>

namespace muster::array {
namespace {

// The index columns lie between the rank and the value.
enum Heading : std::uint8_t { variable_column, step_column, rank_column, first_index_column };

void add_heading(Rows& rows, std::size_t column, const std::string& name, Step step, std::int64_t writer) {
    if (column == step_column && step != no_step) {
        rows.number(step);
    } else if (column == rank_column && writer != no_rank) {
        rows.number(writer);
    } else if (column == variable_column) {
        rows.literal(name);
    } else {
        rows.empty();
    }
}

// The axes' own names if every variable agrees on them and none is taken; otherwise i0, i1 and so on.
std::vector<std::string> index_names(const std::vector<Choice>& choices) {
    std::vector<std::string> names;
    for (const Choice& choice : choices) {
        if (choice.variable.axes > names.size()) {
            names = choice.variable.axis_names;
            names.resize(choice.variable.axes);
        }
    }
    std::set<std::string> taken{"", "variable", "step", "rank", "value"};
    const auto is_free = [&](const std::string& name) { return taken.insert(name).second; };
    const auto agrees = [&](const Choice& choice) {
        const Variable& variable = choice.variable;
        return variable.axis_names.size() == variable.axes &&
               std::equal(variable.axis_names.begin(), variable.axis_names.end(), names.begin());
    };
    if (!std::ranges::all_of(names, is_free) || !std::ranges::all_of(choices, agrees)) {
        for (std::size_t axis = 0; axis < names.size(); ++axis) {
            names[axis] = "i" + std::to_string(axis);
        }
    }
    return names;
}

class TextSink final : public Sink {
public:
    TextSink(OutputFile& output, TableOptions options, TextOptions text)
        : output_(&output), options_(std::move(options)), text_(text) {}

    [[nodiscard]] Needs begin(const Delivery& delivery) override {
        const std::vector<Choice>& choices = delivery.selection.choices;
        const bool any_local = std::ranges::any_of(choices, [](const Choice& choice) { return choice.variable.local; });
        std::vector<Column> columns{{.name = "variable", .on_request = choices.size() < 2},
                                    {.name = "step", .align = Column::Align::right},
                                    {.name = "rank", .align = Column::Align::right, .on_request = !any_local}};
        for (std::string& name : index_names(choices)) {
            columns.push_back({.name = std::move(name), .align = Column::Align::right});
        }
        first_coordinate_column_ = columns.size();
        coordinates_.resize(choices.size());
        if (text_.with_coordinates) {
            add_coordinates(delivery.dataset, choices, columns);
        }
        value_column_ = columns.size();
        columns.push_back({.name = "value"});
        table_.emplace(*output_, std::move(columns), options_);
        const bool takes_series = delivery.series != nullptr && !text_.with_coordinates;
        if (takes_series) {
            print_series(*delivery.series);
        }
        return {.holes = Needs::Holes::skipped, .in_order = true, .has_series = takes_series};
    }

    [[nodiscard]] Commit begin_field(OutputField& field) override {
        constexpr std::size_t tile_size = std::size_t{1} << 18U;
        constexpr std::size_t other_cells = 24;
        Chunk& chunk = field.chunks.front();
        chunk.grain =
            slab_shape(chunk.box.shape, static_cast<std::int64_t>(tile_size / (chunk.element_size + other_cells)));
        return {};
    }

    [[nodiscard]] Commit prepare(const OutputField& field, const Chunk& /*chunk*/, OutputTile& output) override {
        const View& tile = output.cells();
        const Assembly& assembly = field.assembly;
        const Bytes present = presence(assembly, tile.box);
        CoordinateValues coordinates(value_column_ - first_coordinate_column_);
        for (auto& [column, reader] : coordinates_[field.choice]) {
            coordinates[column] = reader.read(assembly, tile.box);
        }
        Rows rows(*table_);
        const std::string name = rows.encode(assembly.choice().variable.name);
        Coords index = tile.box.origin;
        std::size_t position = 0;
        do {
            if (present.empty() || present[position++] != 0) {
                add_row(rows, assembly, name, index, {tile.at(index), tile.element_size}, coordinates);
            }
        } while (advance(index, tile.box, index.size()));
        return [this, rows = std::move(rows)] { table_->print(rows); };
    }

    void finish() override { table_->finish(); }

private:
    void print_series(const Choice& choice) {
        const ElementType& type = choice.variable.type;
        Rows rows(*table_);
        const std::string name = rows.encode(choice.variable.name);
        for (std::size_t i = 0; i < choice.steps.size(); ++i) {
            for (const std::size_t column : table_->chosen()) {
                if (column == value_column_) {
                    write_element(rows, type, ByteView(choice.series).subspan(i * type.size, type.size));
                } else {
                    add_heading(rows, column, name, choice.steps[i], no_rank);
                }
            }
            rows.end_row();
        }
        table_->print(rows);
    }

    using CoordinateValues = std::vector<std::unique_ptr<CoordinateReader::Values>>;

    void add_coordinates(const Dataset& dataset, const std::vector<Choice>& choices, std::vector<Column>& columns) {
        std::map<std::size_t, std::size_t> places;
        for (std::size_t i = 0; i < choices.size(); ++i) {
            for (const Coordinate& coordinate : coordinates_of(dataset, choices[i].number)) {
                const auto [place, is_new] = places.try_emplace(coordinate.number, places.size());
                if (std::string name(bare_name(dataset.variables()[coordinate.number].name)); is_new) {
                    name += name == "value" || std::ranges::count(columns, name, &Column::name) > 0 ? "_coord" : "";
                    const std::optional<TimeUnits> units = TimeUnits::of(dataset.variables()[coordinate.number]);
                    dates_.push_back(text_.with_dates && units && units->epoch().calendar ? units : std::nullopt);
                    columns.push_back(dates_.back() ? Column{.name = std::move(name)}
                                                    : Column::of_floats(std::move(name)));
                }
                coordinates_[i].try_emplace(place->second, dataset, coordinate);
            }
        }
        if (places.empty()) {
            dataset.context().note("--coords: there is no variable 'time', and none is named after an axis");
        }
    }

    void add_coordinate(Rows& rows, std::size_t place, const CoordinateValues& coordinates, const Coords& index) const {
        const auto& values = coordinates[place];
        const ByteView element = values ? ByteView(values->view.at(index), values->type.size) : ByteView();
        if (values && !dates_[place]) {
            write_element(rows, values->type, element);
        } else if (const std::optional<Instant> instant = values ? dates_[place]->instant_of(element) : std::nullopt) {
            rows.text(dates_[place]->text(*instant));
        } else {
            rows.empty();
        }
    }

    void add_row(Rows& rows, const Assembly& assembly, const std::string& name, const Coords& index, ByteView element,
                 const CoordinateValues& coordinates) const {
        const JoinedField& joined = assembly.joined();
        for (const std::size_t column : table_->chosen()) {
            const std::size_t axis = column - first_index_column;
            if (column == value_column_) {
                write_element(rows, joined.type, element);
            } else if (column >= first_coordinate_column_) {
                add_coordinate(rows, column - first_coordinate_column_, coordinates, index);
            } else if (column >= first_index_column && axis < index.size()) {
                rows.number(assembly.region().source_index(axis, index[axis]));
            } else {
                add_heading(rows, column, name, joined.step, joined.writer);
            }
        }
        rows.end_row();
    }

    OutputFile* output_;
    TableOptions options_;
    TextOptions text_;
    /// For each column of coordinates: its units, if it has dates.
    std::vector<std::optional<TimeUnits>> dates_;
    /// For each choice, by their place among the columns of coordinates.
    std::vector<std::map<std::size_t, CoordinateReader>> coordinates_;
    std::optional<Table> table_;
    std::size_t first_coordinate_column_ = 0;
    std::size_t value_column_ = 0;
};

}  // namespace

std::unique_ptr<Sink> create_text(OutputFile& output, TableOptions options, TextOptions text) {
    return std::make_unique<TextSink>(output, std::move(options), text);
}

}  // namespace muster::array
