#pragma once

#include <cli/options/output.hpp>

#include <muster/plot/canvas.hpp>

namespace muster::cli {

/// Where a plot goes. Make it before `Invocation::parse`, and ask it after.
class PictureOutput : public OutputOptions {
public:
    explicit PictureOutput(Invocation& call);

    /// Refuses a terminal for anything but text.
    [[nodiscard]] OutputFile open() const;
    [[nodiscard]] plot::Canvas canvas(const OutputFile& file) const;

private:
    enum class Colours : std::uint8_t { automatic, always, never };

    [[nodiscard]] plot::Medium medium() const;

    std::string size_;
    Colours colours_ = Colours::automatic;
};

}  // namespace muster::cli
