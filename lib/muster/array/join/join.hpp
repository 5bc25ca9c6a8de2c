#pragma once

#include <muster/array/dataset.hpp>
#include <muster/array/join/roster.hpp>
#include <muster/array/join/step_labels.hpp>
#include <muster/array/join/step_times.hpp>
#include <muster/array/recent_partitions.hpp>

#include <set>

namespace muster::array {

/// A variable of one source at one step, in the source's own numbers.
struct Holding {
    const Source* source;
    std::size_t variable;
    Step step;
};

/// Opens the sources of a dataset with the dataset's own copy of the context, to which they may keep pointers.
using OpenSources = std::function<Sources(const Context&)>;

/// What lies behind a `Dataset`. It looks at boxes only when asked. Safe on several threads at once.
class MUSTER_INTERNAL Join {
public:
    /// Throws if the sources define a variable in different ways.
    Join(Context context, const OpenSources& open, JoinOptions options);

    [[nodiscard]] const Context& context() const { return context_; }
    [[nodiscard]] const JoinOptions& options() const { return options_; }
    [[nodiscard]] const Sources& sources() const { return sources_; }
    /// The widest of the sources'.
    [[nodiscard]] DataModel data_model() const;
    /// Whether any source gives its axes names of its own.
    [[nodiscard]] bool states_axis_names() const;
    /// For messages: the first input's name, and how many more there are.
    [[nodiscard]] std::string name() const;

    [[nodiscard]] const std::vector<Attribute>& attributes() const { return attributes_; }
    [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
    [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
    [[nodiscard]] std::vector<Step> steps() const { return files_.steps(); }
    /// A constant has the one step `no_step`.
    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const { return rosters_[variable].steps(); }
    /// In the order of the sources.
    [[nodiscard]] std::vector<Holding> holdings(std::size_t variable, Step step) const;
    /// Whether the same sources have it at both steps.
    [[nodiscard]] bool has_same_holders(std::size_t variable, Step one, Step other) const {
        return rosters_[variable].groups_at(one) == rosters_[variable].groups_at(other);
    }
    /// Whether each source that has it at this step has a `lasting_field`.
    [[nodiscard]] bool has_lasting_fields(std::size_t variable, Step step) const {
        return std::ranges::all_of(holdings(variable, step), [](const Holding& holding) {
            return holding.source->lasting_field(holding.variable) != nullptr;
        });
    }
    /// As the first source with that step has it, before it was unpacked.
    [[nodiscard]] const Variable& stored_definition(std::size_t variable, Step step) const;

    [[nodiscard]] RecentPartitions& partitions() const { return partitions_; }

    /// The scalar that says when the variable's steps were: in its own group, or in one around it. A constant has none.
    [[nodiscard]] std::optional<std::size_t> time_variable_of(std::size_t variable) const;
    /// What that says. Null if there is none.
    [[nodiscard]] const StepTimes* times_of(std::size_t variable) const;
    /// For messages: "'T' at step 3", with the step's time if it has one.
    [[nodiscard]] std::string describe_with_time(std::size_t variable, Step step) const;

    /// Throws if the variable's stored values mean different things in different sources.
    void require_one_meaning(std::size_t variable) const;

    /// A message that names the ranks which the inputs say there are, but which lack `step`; for `no_step`, which lack
    /// a file. Empty if there are none.
    [[nodiscard]] std::string missing_ranks(Step step) const;

private:
    /// Where they define things differently, `leader` counts.
    void add_sources(std::size_t leader);
    /// Returns its number in the dataset.
    [[nodiscard]] std::size_t add_variable(std::size_t source, Variable variable);
    [[nodiscard]] std::string find_missing_ranks(Step step) const;
    void drop_other_ranges(Variable& variable, Variable& joined, bool both_are_whole);
    void add_attributes(std::vector<Attribute>& kept, const std::vector<Attribute>& found, const std::string& owner,
                        const Source& source);
    void report_difference(const std::string& what, const Source& source);
    void check_expected_ranks() const;
    [[nodiscard]] bool lacks_any(const std::set<std::pair<std::int64_t, std::int64_t>>& damaged, Step step) const;
    [[nodiscard]] std::vector<Step> steps_lost_in_part() const;

    Context context_;
    Sources sources_;
    JoinOptions options_;
    std::vector<StepLabels> labels_;
    std::vector<Attribute> attributes_;
    std::vector<Variable> variables_;
    std::vector<std::size_t> first_sources_;
    std::map<std::string, std::size_t, std::less<>> by_name_;
    std::vector<Roster> rosters_;
    Roster files_;
    std::set<std::string> reported_;
    std::map<std::size_t, Error> ambiguities_;
    /// The variables that tell the time, by their groups; and the times of those that have been asked for.
    std::map<std::string, std::size_t, std::less<>> time_variables_;
    mutable std::mutex times_mutex_;
    mutable std::map<std::size_t, StepTimes> times_;
    mutable RecentPartitions partitions_{context_};
    mutable std::mutex mutex_;
    /// Groups of `files_` that are known to lack no rank. Without any, it stands for all the files.
    mutable std::set<std::vector<std::size_t>> complete_;
};

[[nodiscard]] MUSTER_INTERNAL Dataset join_sources(const Context& context, const OpenSources& open,
                                                   JoinOptions options = {});

}  // namespace muster::array
