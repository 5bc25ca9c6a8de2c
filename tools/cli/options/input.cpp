#include <cli/options/input.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/formats/multi_file.hpp>
#include <muster/operations/replacing.hpp>

namespace muster::cli {

InputOptions::InputOptions(Invocation& call) : context_(&call.context()) {
    call.group("Input");
    call.operands("IN...", "files, folders, @LIST of names, or - for standard input", arguments_);
    call.option("--from", "FORMAT", "Format of the inputs (default: by content)", from_);
    call.option("--expect", "N", "Fail unless N ranks are there", [this](const std::string& text) {
        expected_ranks_ = static_cast<std::uint64_t>(parse_integer(text, "--expect", 1));
    });
    call.flag("--salvage", call.context().salvage, "Use what is whole in damaged inputs, and exit 1");
}

std::vector<Input> InputOptions::list(const std::string& output) const {
    std::vector<Input> inputs = list_inputs(*context_, arguments_, output);
    operations::refuse_member_as_output(output, inputs);
    return inputs;
}

}  // namespace muster::cli
