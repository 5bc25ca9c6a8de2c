#include <cli/options/array_input.hpp>

#include <cli/options/setting.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/array_files.hpp>

namespace muster::cli {

using formats::parse_coords;
using Text = const std::string&;

void add_piece_options(Invocation& call, formats::Placing& placing) {
    call.group("Pieces that do not place themselves (raw, .npy, Fortran, HDF5)");
    call.option("--name", "NAME", "Name of the variable (default: from the files' names)", placing.name);
    call.option("--dtype", "TYPE", "Element type of raw data: f4, float32, '>f8' (big-endian)...",
                setting(placing, "dtype"));
    call.option("--shape", "N,N...", "Shape of the whole array, without ghost cells", setting(placing, "shape"));
    call.option("--order", "C|F", "F: the first axis is fastest, and these lists are in that order",
                setting(placing, "order"));
    call.option("--skip", "BYTES", "Header to pass over in each file", setting(placing, "skip"));
    call.option("--ghost", "N[,N...]", "Cells to trim from both sides of each piece", setting(placing, "ghost"));
    call.option("--axes", "NAME,NAME...", "Names for axes that have none: z,y,x", setting(placing, "axes"));
}

ArrayInput::ArrayInput(Invocation& call, Values values, Grid grid)
    : context_(&call.context()), inputs_(call), values_(values) {
    call.group("Selection");
    call.repeated("-v,--variable", "SEL",
                  "A variable, glob or region: T, 'T[0:64, 10, ::2]', 'T[z=10]', 'T[lat~-30:0]'", request_.variables);
    call.repeated("--exclude", "GLOB", "Variables to leave out", request_.excluded);
    call.repeated("--step", "STEPS", "By the writer's numbers: 30, 0:100:20, last (default: all)",
                  setting(request_, "step"));
    call.repeated("--time", "DATES", "Steps by date: 1990-02, 1990/1995-06", setting(request_, "time"));
    const auto or_default = [&](const std::string& help, Values by_default) {
        return values == by_default ? help + " (default)" : help;
    };
    call.flag("--unpack", options_.join.unpack,
              or_default("Apply scale_factor, add_offset and valid_range", Values::looked_at));
    call.flag("--raw", is_raw_, or_default("Take the values as they are stored", Values::copied));
    add_placing(call, grid);
    add_joining(call);
}

void ArrayInput::add_placing(Invocation& call, Grid grid) {
    formats::Placing& placing = options_.placing;
    add_piece_options(call, placing);
    call.option("--grid", "N,N...",
                fmt::format("The {}, in order, are the blocks of this process grid",
                            grid == Grid::for_input ? "inputs" : "outputs"),
                [&placing, grid](Text text) {
                    placing.grid = grid == Grid::for_input ? formats::parse_lengths(text, "--grid", placing.grid_axes)
                                                           : parse_coords(text, "--grid", 1);
                });
    call.option("--grid-order", "C|F", "F: the grid's first axis varies fastest (default: as --order)",
                setting(placing, "grid-order"));
    call.option("--manifest", "TABLE", "Pieces and their places: file, offset, count, [name, step, dtype, skip]",
                placing.manifest);
    call.stands_for_operands();
    call.option("--offset-attr", "NAME", "HDF5 attribute with a piece's offset, on the dataset or the root",
                placing.offset_attribute);
    call.option("--shape-attr", "NAME", "HDF5 attribute with the whole array's shape", placing.shape_attribute);
    call.option("--records", "LIST", "A Fortran file's records for each step: 'time:f8:scalar,rho:f8'",
                setting(placing, "records"));
    call.option("--skip-records", "N", "Records to pass over before the first step", setting(placing, "skip-records"));
}

void ArrayInput::add_joining(Invocation& call) {
    array::JoinOptions& join = options_.join;
    call.group("Steps, overlaps and holes");
    call.option("--step-from", "PATTERN", "Take each file's step from its name: 'step%s.*'", join.step_pattern);
    call.flag("--concat", join.concat, "Put sets that have no times one after the other");
    call.option("--overlap", "first|last", "Which input wins where they disagree (default: an error)",
                setting(options_, "overlap"));
    call.flag("--partial", join.partial, "Accept missing ranks, and keep cells that no piece covers as holes");
    call.repeated("--fill", "[NAME=]X", "Accept missing ranks, and give such cells this value", join.fills);
}

array::Request ArrayInput::request_for(const formats::Format& output) const {
    array::Request request = request_;
    request.with_coordinates = formats::as_array_format(output).has_coordinates;
    return request;
}

formats::ArrayInputOptions ArrayInput::open_options(const std::string& output) const {
    formats::ArrayInputOptions options = options_;
    options.from = inputs_.from();
    options.join.expected_ranks = inputs_.expected_ranks();
    options.output = output;
    if (is_raw_ && options.join.unpack) {
        fail(Fault::usage, "--raw and --unpack are opposites: give one of them");
    }
    options.join.unpack = options.join.unpack || (values_ == Values::looked_at && !is_raw_);
    options.wants_steps = options.wants_steps || !request_.times.empty() || !request_.steps.empty();
    return options;
}

std::vector<Input> ArrayInput::list(const std::string& output) const {
    std::vector<Input> inputs;
    explaining_a_variable([&] { inputs = inputs_.list(output); });
    return inputs;
}

void ArrayInput::explaining_a_variable(const std::function<void()>& work) const {
    try {
        work();
    } catch (const Error& error) {
        // Other tools take a variable's name after the file's.
        const std::vector<std::string>& words = inputs_.arguments();
        if (words.size() > 1 && request_.variables.empty() && words.back().find_first_of("./@-") == std::string::npos &&
            status_of(words.back()).type == FileStatus::Type::missing &&
            std::string_view(error.what()).starts_with(words.back() + ": ")) {
            throw Error(error.fault(), error.what(), "if it is a variable, put -v before it" + stray_word_hint_);
        }
        throw;
    }
}

array::Dataset ArrayInput::open(const OutputOptions& output) const {
    return formats::open_arrays(*context_, list(output.path()), open_options(output.path()));
}

}  // namespace muster::cli
