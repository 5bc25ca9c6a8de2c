#include <cli/invocation.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/options.hpp>

#include <unistd.h>

#include <set>

namespace muster::cli {

Invocation::Invocation(const Command& command, Reporter& reporter, std::span<const char* const> arguments)
    : command_(&command), reporter_(&reporter), arguments_(arguments) {}

void Invocation::finish() {
    if (reports_memory_) {
        reporter_->say(
            fmt::format("used at most {} of the {} bytes of --memory", context_.high_water(), context_.memory));
    }
}

void Invocation::parse() {
    group("Resources");
    option("-j,--threads", "N", "Threads (default: the CPUs that this process may use)",
           [&](const std::string& text) { formats::set_option(context_, "threads", text); });
    option("--memory", "SIZE", "Memory for data, such as 512M (default 1G)",
           [&](const std::string& text) { formats::set_option(context_, "memory", text); });
    flag("--report-memory", reports_memory_, "In the end, say how much of --memory was used");
    option("--tmpdir", "DIR", "Folder for temporary files (default $TMPDIR, or /tmp)", context_.tmpdir);
    flag("-q,--quiet", quiet_, "No progress bar and no notes");
    Parser::parse({.command = reporter_->command(),
                   .summary = std::string(command_->summary),
                   .examples = std::string(command_->examples)},
                  arguments_);
    for (const auto& check : checks_) {
        check();
    }

    context_.on_loss = [this](const std::string& message) {
        lost_input_ = true;
        reporter_->say(message);
    };
    if (!quiet_) {
        context_.on_note = [this, said = std::set<std::string>()](const std::string& message) mutable {
            if (said.insert(message).second) {
                reporter_->say("note: " + message);
            }
        };
    }
    if (!quiet_ && ::isatty(STDERR_FILENO) == 1) {
        context_.on_progress = [this](std::uint64_t done, std::uint64_t total) { reporter_->progress(done, total); };
    }
}

}  // namespace muster::cli
