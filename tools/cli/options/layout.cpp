#include <cli/options/layout.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/placing/placing.hpp>

namespace muster::cli {

LayoutOptions::LayoutOptions(Invocation& call) {
    using Kind = array::Layout::Kind;
    call.option("--layout", "coalesce|keep", "Join chunks as far as they go (default), or keep the writers'",
                [this](const std::string& text) {
                    layout_ = {.kind = static_cast<Kind>(parse_choice(text, "--layout", {"coalesce", "keep"}))};
                });
    call.option("--chunks", "[AXIS=]N,...", "Cut the output into such chunks: 64,64 or time=90,lat=10",
                [this](const std::string& text) {
                    if (layout_) {
                        fail(Fault::usage, "--layout and --chunks both lay out the chunks: give one of them");
                    }
                    array::Layout& layout = layout_.emplace(array::Layout{.kind = Kind::grid});
                    layout.chunk = formats::parse_lengths(text, "--chunks", layout.axes);
                });
}

}  // namespace muster::cli
