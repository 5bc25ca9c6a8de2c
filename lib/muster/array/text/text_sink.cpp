#include <muster/array/text/text_sink.hpp>

#include <muster/array/copy/tile_values.hpp>
#include <muster/array/element_text.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/text/coordinate_columns.hpp>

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
        if (text_.with_coordinates) {
            coordinates_ = CoordinateColumns(delivery.dataset, choices, text_.with_dates, columns);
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
        const CoordinateColumns::Values coordinates = coordinates_.read(field.choice, assembly, tile.box);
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

    void add_row(Rows& rows, const Assembly& assembly, const std::string& name, const Coords& index, ByteView element,
                 const CoordinateColumns::Values& coordinates) const {
        const JoinedField& joined = assembly.joined();
        for (const std::size_t column : table_->chosen()) {
            const std::size_t axis = column - first_index_column;
            if (column == value_column_) {
                write_element(rows, joined.type, element);
            } else if (column >= first_coordinate_column_) {
                coordinates_.add_cell(rows, column - first_coordinate_column_, coordinates, index);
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
    CoordinateColumns coordinates_;
    std::optional<Table> table_;
    std::size_t first_coordinate_column_ = 0;
    std::size_t value_column_ = 0;
};

}  // namespace

std::unique_ptr<Sink> create_text(OutputFile& output, TableOptions options, TextOptions text) {
    return std::make_unique<TextSink>(output, std::move(options), text);
}

}  // namespace muster::array
