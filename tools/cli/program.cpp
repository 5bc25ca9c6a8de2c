#include <cli/program.hpp>

#include <cli/invocation.hpp>
#include <cli/process.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/io/output_file.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/base/text/spelling.hpp>

#include <algorithm>
#include <new>

namespace muster::cli {
namespace {

using Arguments = std::span<const char* const>;

Exit print(const Program& program, const std::string& text) {
    if (program.is_silent) {
        return Exit::done;
    }
    OutputFile output = OutputFile::atomic("-", Overwrite::no);
    output.write(as_bytes(text));
    output.commit();
    return Exit::done;
}

// How many of the leading arguments spell `name`; 0 if they do not.
std::size_t words_matching(std::string_view name, Arguments arguments) {
    const std::vector<std::string_view> words = split(name, " ");
    const bool matches =
        !name.empty() && words.size() <= arguments.size() && std::equal(words.begin(), words.end(), arguments.begin());
    return matches ? words.size() : 0;
}

// `prefix` is empty, or a group's name and a space.
std::string overview(const Program& program, const std::string& prefix) {
    std::string text =
        fmt::format("{}\n\nUsage: {} {}COMMAND [options]\n\nCommands:\n", program.summary, program.name, prefix);
    for (const Command& command : program.commands) {
        if (command.name.starts_with(prefix)) {
            text += fmt::format("  {:<15}{}\n", command.name.substr(prefix.size()), command.summary);
        }
    }
    text += fmt::format("\nEach has its own --help. '{} --version' names the release.\n\nExamples:\n", program.name);
    for (const std::string_view line : split(program.examples, "\n")) {
        if (line.starts_with(fmt::format("{} {}", program.name, prefix))) {
            text += fmt::format("  {}\n", line);
        }
    }
    return text;
}

Exit run_without_command(const Program& program, Arguments arguments) {
    std::string prefix = arguments.empty() ? "" : std::string(arguments[0]) + " ";
    if (!arguments.empty() &&
        std::ranges::any_of(program.commands, [&](const Command& c) { return c.name.starts_with(prefix); })) {
        arguments = arguments.subspan(1);
    } else {
        prefix.clear();
    }
    const std::string_view word = arguments.empty() ? "" : arguments[0];
    if (word == "--version") {
        return print(program, fmt::format("{} {}\n", program.name, version()));
    }
    if (word == "--help" || word == "-h" || word == "help") {
        return print(program, overview(program, prefix));
    }
    std::string hint = fmt::format("'{} {}--help' lists the commands", program.name, prefix);
    std::string alike;
    std::vector<std::string> words;
    for (const Command& command : program.commands) {
        if (command.name.starts_with(prefix)) {
            words.emplace_back(split(command.name.substr(prefix.size()), " ").front());
        }
        if (prefix.empty() && command.name.ends_with(fmt::format(" {}", word))) {
            alike += fmt::format("{}'{} {}'", alike.empty() ? "try " : " or ", program.name, command.name);
        }
    }
    throw Error(Fault::usage,
                word.empty() ? "a command is needed" : fmt::format("there is no command '{}{}'", prefix, word),
                alike.empty() ? suggest(word, words, hint) : alike);
}

Exit run_command(const Program& program, const Command& command, Reporter& reporter, Arguments arguments) {
    try {
        Invocation call(command, reporter, arguments);
        const Exit status = command.run(call);
        call.finish();
        return call.lost_input() ? std::max(status, Exit::answer_is_no) : status;
    } catch (const Parser::HelpWanted& help) {
        return print(program, help.text);
    }
}

template <class Run>
Exit reporting_errors(const Program& program, std::string command, const Run& run) {
    Reporter reporter(std::move(command), program.is_silent);
    try {
        return run(reporter);
    } catch (const Error& error) {
        if (error.fault() == Fault::closed_pipe) {
            return Exit::closed_pipe;
        }
        reporter.say(error.what(), error.hint());
    } catch (const std::bad_alloc&) {
        reporter.say("out of memory", "a lower --memory or -j needs less");
    } catch (const std::exception& error) {
        reporter.say(error.what());
    }
    return Exit::failed;
}

}  // namespace

Exit run_program(const Program& program, Arguments arguments) {
    prepare_process();
    for (const Command& command : program.commands) {
        if (const std::size_t words =
                std::max(words_matching(command.name, arguments), words_matching(command.alias, arguments))) {
            return reporting_errors(program, fmt::format("{} {}", program.name, command.name), [&](Reporter& reporter) {
                return run_command(program, command, reporter, arguments.subspan(words));
            });
        }
    }
    return reporting_errors(program, std::string(program.name),
                            [&](Reporter&) { return run_without_command(program, arguments); });
}

}  // namespace muster::cli
