#pragma once

// Options that the commands which query a trace share. Make them before `Invocation::parse`, and ask them after.

#include <cli/options/output.hpp>
#include <cli/options/trace_input.hpp>

#include <muster/trace/live/follow.hpp>
#include <muster/trace/text/answer_printer.hpp>

namespace muster::cli {

class FilterOptions {
public:
    explicit FilterOptions(Invocation& call);
    FilterOptions(const FilterOptions&) = delete;
    FilterOptions& operator=(const FilterOptions&) = delete;

    /// `clips`: the command has to know the states at the window's edges.
    [[nodiscard]] TraceInput::Passes passes(bool clips) const;
    [[nodiscard]] trace::Filter filter_for(const trace::Trace& trace) const { return choice_.filter_for(trace); }
    [[nodiscard]] const trace::Choice& choice() const { return choice_; }

private:
    trace::Choice choice_;
};

/// The filter, and which rows to print.
class RowOptions {
public:
    explicit RowOptions(Invocation& call);

    [[nodiscard]] TraceInput::Passes passes() const;
    /// It asks for all rows.
    [[nodiscard]] trace::Question question_for(const trace::Trace& trace) const;
    /// Says whether there was a row.
    bool print(const trace::Trace& trace, const trace::Question& question) const;
    /// Sets which rows to print, and how. Throws for those that cannot be had live.
    void apply_to(trace::live::FollowOptions& options) const;
    [[nodiscard]] const TextOutput& output() const { return output_; }

private:
    FilterOptions filter_;
    TextOutput output_;
    bool relative_ = false;
    bool states_ = false;
    bool messages_ = false;
    std::optional<trace::Time> least_duration_;
    std::optional<std::size_t> depth_;
};

}  // namespace muster::cli
