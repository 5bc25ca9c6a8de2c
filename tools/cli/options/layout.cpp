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
    call.option("--chunks", "N,N...", "Cut the output into a regular grid of such chunks",
                [this](const std::string& text) {
                    if (layout_) {
                        fail(Fault::usage, "--layout and --chunks both lay out the chunks: give one of them");
                    }
                    layout_ = {.kind = Kind::grid, .chunk = formats::parse_coords(text, "--chunks", 1)};
                });
}

}  // namespace muster::cli
