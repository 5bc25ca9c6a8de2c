#pragma once

#include <cstdint>
#include <string>

namespace muster {

struct Column {
    enum class Align : bool { left, right };
    /// What its cells may lose on a narrow screen.
    enum class Slack : std::uint8_t { none, digits, text };

    std::string name;
    Align align = Align::left;
    /// Printed only when asked for by name.
    bool on_request = false;
    Slack slack = Slack::none;
    /// Unless it is 0, a narrow screen may go without the column. The highest go first, and equal ones together.
    int spare = 0;

    [[nodiscard]] static Column of_text(std::string name, int spare = 0) {
        return {.name = std::move(name), .slack = Slack::text, .spare = spare};
    }
    [[nodiscard]] static Column of_floats(std::string name, int spare = 0) {
        return {.name = std::move(name), .align = Align::right, .slack = Slack::digits, .spare = spare};
    }
    [[nodiscard]] static Column of_numbers(std::string name, int spare = 0) {
        return {.name = std::move(name), .align = Align::right, .spare = spare};
    }
};

}  // namespace muster
