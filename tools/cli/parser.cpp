#include <cli/parser.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/spelling.hpp>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace muster::cli {
namespace {

// CLI11 would take an operand such as "[ab]" for a list too, so operands are what it leaves over. Returns those before
// the word `divider`, if there is one, and those after it.
std::array<std::vector<std::string>, 2> operands_among(std::vector<std::string> words, const std::string& divider,
                                                       const CLI::App& app, const std::string& hint) {
    std::array<std::vector<std::string>, 2> sides;
    std::size_t side = 0;
    bool has_options = true;
    for (std::string& word : words) {
        if (has_options && word == "--") {
            has_options = false;
        } else if (has_options && !divider.empty() && word.substr(0, word.find('=')) == divider && side == 0) {
            side = 1;
            if (word.size() > divider.size() + 1) {
                sides[1].push_back(word.substr(divider.size() + 1));
            }
        } else if (has_options && word.size() > 1 && word[0] == '-') {
            std::vector<std::string> names;
            for (const CLI::Option* option : app.get_options()) {
                names.push_back(option->get_name());
            }
            throw Error(Fault::usage, fmt::format("there is no option '{}'", word),
                        suggest(word.substr(0, word.find('=')), names, hint));
        } else {
            sides.at(side).push_back(std::move(word));
        }
    }
    if (side == 1 && sides[1].empty()) {
        throw Error(Fault::usage, fmt::format("no input follows {}", divider), hint);
    }
    return sides;
}

}  // namespace

void Parser::parse(const Page& page, std::span<const char* const> arguments) {
    CLI::App app;
    app.allow_extras();
    std::vector<const CLI::Option*> parsed;
    for (const Option& option : options_) {
        if (option.kind == Kind::flag) {
            parsed.push_back(app.add_flag(option.names)->disable_flag_override());
        } else if (option.kind >= Kind::operands) {
            parsed.push_back(nullptr);
        } else {
            // Without the last call, an option swallows the inputs after it and takes "[a,b]" for a list.
            parsed.push_back(app.add_option(option.names)->expected(1)->take_all()->allow_extra_args(false));
        }
    }
    const std::string hint = fmt::format("'{} --help' lists the options", page.command);
    try {
        app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::CallForHelp&) {
        throw HelpWanted{help_text(page)};
    } catch (const CLI::ParseError& error) {
        throw Error(Fault::usage, error.what(), hint);
    }

    const auto divider = std::ranges::find(options_, Kind::later_operands, &Option::kind);
    const auto [operands, later] =
        operands_among(app.remaining(), divider == options_.end() ? "" : divider->names, app, hint);
    if (!operands.empty() && std::ranges::find(options_, Kind::operands, &Option::kind) == options_.end()) {
        throw Error(Fault::usage, fmt::format("'{}' was not expected", operands.front()), hint);
    }

    const bool needs_operands = std::ranges::none_of(
        options_, [&](const Option& option) { return option.stands_for_operands && app.count(option.names) > 0; });
    for (std::size_t i = 0; i < options_.size(); ++i) {
        const Option& option = options_[i];
        const std::vector<std::string>& values =
            option.kind == Kind::operands ? operands
                                          : (option.kind == Kind::later_operands ? later : parsed[i]->results());
        if (option.kind == Kind::operands && values.empty() && needs_operands) {
            throw Error(Fault::usage, fmt::format("{} is missing: {}", option.value, option.help), hint);
        }
        if (option.kind == Kind::single && values.size() > 1) {
            fail(Fault::usage, "{} is given {} times", parsed[i]->get_name(), values.size());
        }
        std::ranges::for_each(values, option.set);
    }
}

}  // namespace muster::cli
