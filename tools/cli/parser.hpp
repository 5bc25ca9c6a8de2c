#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace muster::cli {

/// Options and where their values go. Only parser.cpp sees CLI11, which is slow to compile.
/// `names` are as in "-o,--output"; `value` is the word that stands for the value in the help.
class Parser {
public:
    using Setter = std::function<void(const std::string&)>;

    /// Thrown by `parse` in place of parsing.
    struct HelpWanted {
        std::string text;
    };

    /// Starts a heading in the help, for the options that follow.
    void group(std::string title) { group_ = std::move(title); }
    void flag(std::string names, bool& target, std::string help);
    /// May be given once.
    void option(std::string names, std::string value, std::string help, Setter set);
    void option(std::string names, std::string value, std::string help, std::string& target);
    /// May be given many times; `add_value` is called for each, in order.
    void repeated(std::string names, std::string value, std::string help, Setter add_value);
    void repeated(std::string names, std::string value, std::string help, std::vector<std::string>& target);
    /// All the arguments that belong to no option. At least one is needed.
    void operands(std::string value, std::string help, std::vector<std::string>& target);
    /// A word that sends the operands after it to `target`.
    void later_operands(std::string name, std::string help, std::vector<std::string>& target);
    /// The option that was declared last names inputs itself, so that with it no operand is needed.
    void stands_for_operands() { options_.back().stands_for_operands = true; }

protected:
    struct Page {
        std::string command;
        std::string summary;
        std::string examples;
    };
    void parse(const Page& page, std::span<const char* const> arguments);

private:
    enum class Kind : std::uint8_t { flag, single, repeated, operands, later_operands };
    struct Option {
        Kind kind;
        std::string names;
        std::string value;
        std::string help;
        std::string group;
        Setter set;
        bool stands_for_operands = false;
    };
    void add(Kind kind, std::string names, std::string value, std::string help, Setter set);
    [[nodiscard]] std::string help_text(const Page& page) const;

    std::string group_ = "Options";
    std::vector<Option> options_;
};

}  // namespace muster::cli
