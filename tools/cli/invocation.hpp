#pragma once

#include <cli/command.hpp>
#include <cli/parser.hpp>
#include <cli/reporter.hpp>

#include <muster/base.hpp>

namespace muster::cli {

/// One run of one command: its options, and the context in which it calls the library.
class Invocation : public Parser {
public:
    Invocation(const Command& command, Reporter& reporter, std::span<const char* const> arguments);

    /// For a check of options that should fail before any work is done.
    void after_parsing(std::function<void()> check) { checks_.push_back(std::move(check)); }
    /// Adds the options that every command has, and sets all the options' targets.
    void parse();

    [[nodiscard]] Context& context() { return context_; }
    /// Before printing where the progress bar may be.
    void end_progress() { reporter_->clear_bar(); }
    /// After the command has run.
    void finish();
    /// Whether part of an input was given up, which the exit status has to show.
    [[nodiscard]] bool lost_input() const { return lost_input_; }

private:
    const Command* command_;
    Reporter* reporter_;
    std::span<const char* const> arguments_;
    Context context_;
    std::vector<std::function<void()>> checks_;
    bool quiet_ = false;
    bool reports_memory_ = false;
    bool lost_input_ = false;
};

}  // namespace muster::cli
