#pragma once

// Which run of a job a log is from. A trace says so in an attribute: the ids of its runs, sorted, with spaces between.

#include <muster/trace/event.hpp>
#include <muster/trace/summary.hpp>

#include <map>
#include <optional>
#include <set>

namespace muster::trace {

constexpr std::string_view run_key = "muster_run";

/// What the launcher calls the job of which this process is `rank`. Empty if none is known.
[[nodiscard]] std::string launched_run(Rank rank);

/// The ids of both, as the attribute has them.
[[nodiscard]] std::string join_runs(std::string_view some, std::string_view others);

/// Removes that attribute from `definitions`, and returns it.
[[nodiscard]] MUSTER_INTERNAL Bytes take_runs(Definitions& definitions);

/// Tells whether inputs that are read together belong together.
class Runs {
public:
    /// An input's ranks are those of its summary, if it has one. A merged trace may have only guessed its job's size.
    void add(const std::string& name, const Definitions& definitions, const std::optional<Summary>& summary,
             bool is_merged);
    /// Several runs that all have the same ranks are a restarted job, and draw a note. Any others are an omission.
    void report(const Context& context) const;

private:
    struct Share {
        std::string first_input;
        std::set<Rank> ranks;
    };

    /// By the attribute's text, and by the job's size.
    std::map<std::string, Share> shares_;
    std::map<Rank, std::string> first_inputs_;
};

}  // namespace muster::trace
