// The half of the parser that needs no CLI11: declaring options, and describing them.

#include <cli/parser.hpp>

#include <muster/base/text/parse.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace muster::cli {
namespace {

std::string entry(const std::string& term, const std::string& help) {
    constexpr std::size_t help_column = 26;
    constexpr std::size_t page_width = 80;
    std::string text = "  " + term;
    std::size_t column = text.size() + 2 > help_column ? page_width : text.size();
    for (const std::string_view word : split(help, " ")) {
        if (column + 1 + word.size() > page_width) {
            text += '\n';
            column = 0;
        }
        const std::size_t start = std::max(column + 1, help_column);
        text.append(start - column, ' ').append(word);
        column = start + word.size();
    }
    return text + '\n';
}

std::string spaced(std::string names) {
    if (const std::size_t comma = names.find(','); comma != std::string::npos) {
        names.insert(comma + 1, " ");
    }
    return names;
}

}  // namespace

void Parser::add(Kind kind, std::string names, std::string value, std::string help, Setter set) {
    options_.push_back({.kind = kind,
                        .names = std::move(names),
                        .value = std::move(value),
                        .help = std::move(help),
                        .group = group_,
                        .set = std::move(set)});
}

void Parser::flag(std::string names, bool& target, std::string help) {
    add(Kind::flag, std::move(names), "", std::move(help), [&target](const std::string&) { target = true; });
}

void Parser::option(std::string names, std::string value, std::string help, Setter set) {
    add(Kind::single, std::move(names), std::move(value), std::move(help), std::move(set));
}

void Parser::option(std::string names, std::string value, std::string help, std::string& target) {
    option(std::move(names), std::move(value), std::move(help), [&target](const std::string& text) { target = text; });
}

void Parser::repeated(std::string names, std::string value, std::string help, Setter add_value) {
    add(Kind::repeated, std::move(names), std::move(value), std::move(help), std::move(add_value));
}

void Parser::repeated(std::string names, std::string value, std::string help, std::vector<std::string>& target) {
    repeated(std::move(names), std::move(value), std::move(help),
             [&target](const std::string& text) { target.push_back(text); });
}

void Parser::operands(std::string value, std::string help, std::vector<std::string>& target) {
    add(Kind::operands, "", std::move(value), std::move(help),
        [&target](const std::string& text) { target.push_back(text); });
}

void Parser::later_operands(std::string name, std::string help, std::vector<std::string>& target) {
    add(Kind::later_operands, std::move(name), "IN...", std::move(help),
        [&target](const std::string& text) { target.push_back(text); });
}

std::string Parser::help_text(const Page& page) const {
    std::string usage = fmt::format("{}\n\nUsage: {} [options]", page.summary, page.command);
    std::string operand_help;
    std::vector<std::string> groups;
    for (const Option& option : options_) {
        if (option.kind == Kind::operands) {
            usage += " " + option.value;
            operand_help = entry(option.value, option.help);
        } else if (std::ranges::find(groups, option.group) == groups.end()) {
            groups.push_back(option.group);
        }
    }
    std::string text = usage + '\n' + operand_help;
    for (const std::string& group : groups) {
        text += fmt::format("\n{}:\n", group);
        for (const Option& option : options_) {
            if (option.kind != Kind::operands && option.group == group) {
                text += entry(spaced(option.names) + (option.value.empty() ? "" : " ") + option.value, option.help);
            }
        }
    }
    text += "\nExamples:\n";
    for (const std::string_view line : split(page.examples, "\n")) {
        text += fmt::format("  {}\n", line);
    }
    return text;
}

}  // namespace muster::cli
