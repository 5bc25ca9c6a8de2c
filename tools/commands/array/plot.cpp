#include <cli/options/array_input.hpp>
#include <cli/options/picture_output.hpp>
#include <commands/array/commands.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/plot/array/field.hpp>

#include <charconv>
#include <cmath>

namespace muster::cli {
namespace {

plot::ValueRange parse_range(const std::string& text) {
    const auto number = [](std::string_view part) {
        part = trim(part).substr(trim(part).starts_with('+') ? 1 : 0);
        double value = NAN;
        return std::from_chars(part.begin(), part.end(), value).ptr == part.end() && std::isfinite(value) ? value : NAN;
    };
    const std::vector<std::string_view> ends = split(text, text.find(':') == std::string::npos ? "," : ":");
    if (ends.size() != 2 || !std::isless(number(ends[0]), number(ends[1]))) {
        fail(Fault::usage, "--range: '{}' is not a number and a higher one, such as -2:30.5", text);
    }
    return {number(ends[0]), number(ends[1])};
}

Exit run_array_plot(Invocation& call) {
    ArrayInput input(call, ArrayInput::Values::looked_at);
    const PictureOutput output(call);
    plot::FieldOptions options;
    call.flag("--chunks", options.shows_chunks, "Outline the writers' chunks and show the holes; implies --partial");
    call.option("--range", "LOW:HIGH", "The values at the ends of the scale (default: the least and the greatest)",
                [&](const std::string& text) { options.range = parse_range(text); });
    call.parse();

    if (options.shows_chunks) {
        input.accept_holes();
    }
    const array::Dataset dataset = input.open(output);
    OutputFile file = output.open();
    const plot::Canvas canvas = output.canvas(file);
    const plot::Figure figure = plot::field(dataset, input.request(), options, canvas);
    call.end_progress();
    canvas.draw(figure, file);
    file.commit();
    return Exit::done;
}

}  // namespace

const Command array_plot_command{.name = "array plot",
                                 .summary = "Draw a line or a heat map, in the terminal or as a picture",
                                 .examples =
                                     "muster array plot ocean.nc.* -v sst\n"
                                     "muster array plot dump.*.mar -v T --chunks -o T.png\n"
                                     "muster array plot run.mar -v 'T[y=51, x=75]' -o history.svg",
                                 .run = run_array_plot};

}  // namespace muster::cli
