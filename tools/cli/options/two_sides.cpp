#include <cli/options/two_sides.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/multi_file.hpp>

namespace muster::cli {

TwoSides::TwoSides(Invocation& call) : context_(&call.context()) {
    call.later_operands("--with", "The inputs after this are the other side", others_);
}

std::array<std::vector<Input>, 2> TwoSides::list(const InputOptions& inputs, const std::string& output) const {
    std::span<const std::string> first = inputs.arguments();
    std::span<const std::string> second = others_;
    if (second.empty()) {
        if (first.size() != 2) {
            throw Error(Fault::usage, fmt::format("two inputs are needed, not {}", first.size()),
                        "for sets of files, write A... --with B...");
        }
        second = first.last(1);
        first = first.first(1);
    }
    if (std::ranges::count(first, "-") > 0 && std::ranges::count(second, "-") > 0) {
        fail(Fault::usage, "standard input is named more than once");
    }
    return {list_inputs(*context_, first, output), list_inputs(*context_, second, output)};
}

}  // namespace muster::cli
