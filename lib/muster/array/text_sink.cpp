#include <muster/array/text_sink.hpp>

#include <muster/array/element_text.hpp>
#include <muster/array/grid.hpp>

namespace muster::array {
namespace {

// The index columns lie between the rank and the value.
enum Heading : std::uint8_t { variable_column, step_column, rank_column, first_index_column };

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

// A flag for each cell of `box`, or nothing if all have values.
Bytes presence(const Assembly& assembly, const Box& box) {
    const Partition& partition = assembly.partition();
    Bytes flags;
    if (!partition.holes().empty() && !assembly.choice().filler) {
        const View view = View::in(flags, 1, box);
        std::ranges::fill(flags, 0);
        for (const std::size_t piece : partition.meeting(box)) {
            fill(view.part(intersection(partition.boxes()[piece], box)), bytes_of(true));
        }
    }
    return flags;
}

class TextSink final : public Sink {
public:
    TextSink(OutputFile& output, TableOptions options) : output_(&output), options_(std::move(options)) {}

    [[nodiscard]] Needs needs() const override { return {.holes = Holes::skipped, .in_order = true}; }

    [[nodiscard]] Coords tile_shape(const Coords& chunk, std::size_t element_size) const override {
        constexpr std::size_t tile_size = std::size_t{1} << 18U;
        constexpr std::size_t other_cells = 24;
        return slab_shape(chunk, static_cast<std::int64_t>(tile_size / (element_size + other_cells)));
    }

    void begin(const Dataset& /*dataset*/, const Selection& selection, const Identity& /*identity*/) override {
        const std::vector<Choice>& choices = selection.choices;
        const bool any_local = std::ranges::any_of(choices, [](const Choice& choice) { return choice.variable.local; });
        std::vector<Column> columns{{.name = "variable", .on_request = choices.size() < 2},
                                    {.name = "step", .align = Column::Align::right},
                                    {.name = "rank", .align = Column::Align::right, .on_request = !any_local}};
        for (std::string& name : index_names(choices)) {
            columns.push_back({.name = std::move(name), .align = Column::Align::right});
        }
        value_column_ = columns.size();
        columns.push_back({.name = "value"});
        table_.emplace(*output_, std::move(columns), options_);
    }

    [[nodiscard]] Commit encode(const OutputField& field, const Chunk& /*chunk*/, const View& tile) override {
        const Assembly& assembly = field.assembly;
        const Bytes present = presence(assembly, tile.box);
        Rows rows(*table_);
        const std::string name = rows.encode(assembly.choice().variable.name);
        Coords index = tile.box.origin;
        std::size_t position = 0;
        do {
            if (present.empty() || present[position++] != 0) {
                add_row(rows, assembly, name, index, {tile.at(index), tile.element_size});
            }
        } while (advance(index, tile.box, index.size()));
        return [this, rows = std::move(rows)] { table_->print(rows); };
    }

    void finish() override { table_->finish(); }

private:
    void add_row(Rows& rows, const Assembly& assembly, const std::string& name, const Coords& index,
                 ByteView element) const {
        const Survey& survey = assembly.survey();
        for (const std::size_t column : table_->chosen()) {
            const std::size_t axis = column - first_index_column;
            if (column == value_column_) {
                write_element(rows, survey.type, element);
            } else if (column >= first_index_column && axis < index.size()) {
                rows.number(assembly.region().source_index(axis, index[axis]));
            } else if (column == step_column && survey.step != no_step) {
                rows.number(survey.step);
            } else if (column == rank_column && survey.writer != no_rank) {
                rows.number(survey.writer);
            } else if (column == variable_column) {
                rows.literal(name);
            } else {
                rows.empty();
            }
        }
        rows.end_row();
    }

    OutputFile* output_;
    TableOptions options_;
    std::optional<Table> table_;
    std::size_t value_column_ = 0;
};

}  // namespace

std::unique_ptr<Sink> create_text(OutputFile& output, TableOptions options) {
    return std::make_unique<TextSink>(output, std::move(options));
}

}  // namespace muster::array
