#include <cli/options/array_input.hpp>
#include <cli/options/rounding.hpp>
#include <commands/array/commands.hpp>

#include <muster/array/copy/copy.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/operations/array_merge.hpp>

namespace muster::cli {
namespace {

Exit run_array_pack(Invocation& call) {
    using Text = const std::string&;
    const InputOptions input(call);
    formats::ArrayInputOptions options;
    formats::SinglePiece& piece = options.placing.single.emplace();
    add_piece_options(call, options.placing);
    call.option("--offset", "N,N...", "Where the piece starts, from 0 (default: it is the whole array)",
                [&](Text text) { piece.offset = formats::parse_coords(text, "--offset"); });
    call.option("--count", "N,N...", "Shape of a raw piece, without ghost cells",
                [&](Text text) { piece.count = formats::parse_coords(text, "--count"); });
    call.option("--step", "N", "Its step (default: none, so that it is a constant)",
                [&](Text text) { piece.step = parse_integer(text, "--step", array::no_step + 1); });
    call.option("--rank", "N", "The rank that wrote it",
                [&](Text text) { piece.identity.rank = parse_integer(text, "--rank", 0, array::max_rank); });
    call.option("--ranks", "N", "How many ranks write, so that a lost dump is noticed",
                [&](Text text) { piece.identity.writers = parse_integer(text, "--ranks", 1, array::max_rank); });
    const DataOutput output(call);
    const RoundingOptions rounding(call);
    call.parse();

    const formats::Format& format = output.format(formats::Half::array);
    const std::vector<Input> inputs = input.list(output.path());
    if (inputs.size() != 1) {
        throw Error(Fault::usage, fmt::format("one piece is needed, not {}", inputs.size()), "'merge' joins several");
    }
    options.from = input.from();
    options.join.expected_ranks = input.expected_ranks();
    const array::Dataset dataset = formats::open_arrays(call.context(), inputs, options);
    OutputFile file = output.open(format);
    operations::name_omissions(call.context(), operations::accounts_of(dataset));
    formats::write_as_is(dataset, format, file, rounding.added_to({}, format));
    file.commit();
    return Exit::done;
}

}  // namespace

const Command array_pack_command{
    .name = "array pack",
    .summary = "Make a native dump of one raw or .npy piece",
    .examples =
        "muster array pack part.npy --name T --shape 64,64 --offset 32,0 --step 10 --rank 2 -o dump.2.mar\n"
        "muster array pack part.bin --name T --dtype f8 --shape 64,64 --offset 0,32 --count 32,32 -o dump.1.mar",
    .run = run_array_pack};

}  // namespace muster::cli
