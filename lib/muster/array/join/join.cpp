#include <muster/array/join/join.hpp>

#include <muster/array/conventions/error_bound.hpp>
#include <muster/array/conventions/meaning.hpp>
#include <muster/array/conventions/time_axis.hpp>
#include <muster/array/join/common_times.hpp>
#include <muster/array/join/inspection.hpp>
#include <muster/array/join/recoded_source.hpp>
#include <muster/array/join/time_order.hpp>
#include <muster/array/subscript.hpp>
#include <muster/base/fail.hpp>

#include <fmt/ranges.h>

namespace muster::array {
namespace {

// In words, the first way in which `a` differs from `b` too much to be joined with it; empty if there is none.
std::string clash(const Variable& a, const Variable& b) {
    if (!a.type.matches(b.type)) {
        return "is " + a.type.name();
    }
    if (a.axes != b.axes) {
        return fmt::format("has {} axes", a.axes);
    }
    if (a.constant != b.constant) {
        return a.constant ? "is constant" : "has steps";
    }
    if (a.local != b.local && a.axes > 0) {
        return a.local ? "is local" : "is global";
    }
    if (a.axis_names != b.axis_names && !a.axis_names.empty() && !b.axis_names.empty()) {
        return fmt::format("has the axes ({})", fmt::join(a.axis_names, ", "));
    }
    return {};
}

// As in "rank 2 of 4 is" or "ranks 1, 4-7 of 8 are". Empty if none is absent.
std::string absent_ranks(std::vector<std::int64_t> present, std::int64_t writers) {
    constexpr std::size_t most_listed = 6;
    std::ranges::sort(present);
    present.push_back(writers);
    std::vector<std::string> gaps;
    std::int64_t absent = 0;
    std::int64_t next = 0;
    for (const std::int64_t rank : present) {
        if (rank > next) {
            absent += rank - next;
            gaps.push_back(rank == next + 1 ? std::to_string(next) : fmt::format("{}-{}", next, rank - 1));
        }
        next = rank + 1;
    }
    if (gaps.size() > most_listed) {
        gaps.resize(most_listed);
        gaps.back() = "...";
    }
    return absent == 0 ? ""
                       : fmt::format("rank{} {} of {} {}", absent > 1 ? "s" : "", fmt::join(gaps, ", "), writers,
                                     absent > 1 ? "are" : "is");
}

}  // namespace

Join::Join(Context context, const OpenSources& open, JoinOptions options)
    : context_(std::move(context)), sources_(open(context_)), options_(std::move(options)), labels_(sources_.size()) {
    if (sources_.empty()) {
        fail(Fault::damaged, "nothing is left of the inputs");
    }
    if (options_.concat && !options_.step_pattern.empty()) {
        fail(Fault::usage, "--concat and --step-from both number the steps: give one of them");
    }
    TimeOrder order = order_by_time(context_, sources_, options_);
    express_times_alike(sources_, order.by_time, options_.time_models);
    if (options_.unpack) {
        unpack(sources_, options_.keeps_invalid_floats);
    }
    if (!order.labels.empty()) {
        labels_ = std::move(order.labels);
    } else if (options_.concat) {
        labels_ = labels_end_to_end(sources_);
    } else if (!options_.step_pattern.empty()) {
        labels_ = labels_from_names(sources_, options_.step_pattern);
    }
    check_expected_ranks();
    add_sources(order.by_time.empty() ? 0 : order.by_time.front());
    const std::set<std::string, std::less<>> step_axes = step_axes_of(sources_);
    TimeFinder finder(step_axes);
    for (std::size_t number = 0; number < variables_.size(); ++number) {
        if (!variables_[number].constant) {
            finder.consider(number, variables_[number]);
        }
    }
    time_variables_ = finder.found();
    files_.finish({});
    const std::vector<Step> left_out =
        context_.salvage && !options_.accepts_missing() ? steps_lost_in_part() : std::vector<Step>();
    if (!left_out.empty()) {
        context_.loss(fmt::format("left out the steps that not every rank finished: {}", steps_text(left_out)));
        files_.finish(left_out);
    }
    for (Roster& roster : rosters_) {
        roster.finish(left_out);
    }
}

std::string Join::name() const {
    const std::string& first = sources_.front()->name();
    return sources_.size() == 1 ? first : fmt::format("{} and {} more", first, sources_.size() - 1);
}

std::optional<std::size_t> Join::find(std::string_view name) const {
    const auto found = by_name_.find(bare_name(name));
    return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

const Variable& Join::stored_definition(std::size_t variable, Step step) const {
    const std::vector<Holding> all = holdings(variable, step);
    return all.empty() ? variables_[variable] : all.front().source->stored_definition(all.front().variable);
}

void Join::add_sources(std::size_t leader) {
    if (const Source& file = *sources_[leader]; leader != 0) {
        attributes_ = file.attributes();
        for (std::size_t own = 0; own < file.variables().size(); ++own) {
            Variable variable = file.definition(own);
            variable.constant = file.variables()[own].constant;
            static_cast<void>(add_variable(leader, std::move(variable)));
        }
    }
    SharedLists lists;
    // Lists that are shared need to be joined only once. The flags decide how they are.
    std::map<std::tuple<const std::vector<Variable>*, bool, bool>, std::vector<std::size_t>> joined;
    SharedSteps last;
    const auto share = [&](std::vector<Step> steps) {
        return last = last && *last == steps ? last : lists.share(std::move(steps));
    };
    for (std::size_t source = 0; source < sources_.size(); ++source) {
        const Source& file = *sources_[source];
        files_.add(share(labels_[source].steps_of(file)), {.source = source});
        add_attributes(attributes_, file.contents().attributes, "the file", file);
        if (&file.variables() == &file.contents().variables) {
            joined.clear();
        }
        std::vector<std::size_t>& numbers =
            joined[{&file.variables(), labels_[source].constants == no_step, file.contents().has_whole_definitions}];
        for (std::size_t own = 0; own < file.variables().size(); ++own) {
            if (own == numbers.size()) {
                numbers.push_back(add_variable(source, file.variables()[own]));
            }
            rosters_[numbers[own]].add(share(labels_[source].label(file.variables()[own], file.steps_of(own))),
                                       {source, own});
        }
    }
}

std::size_t Join::add_variable(std::size_t source, Variable variable) {
    const Source& file = *sources_[source];
    variable.constant = variable.constant && labels_[source].constants == no_step;
    const auto [found, is_new] = by_name_.try_emplace(std::string(bare_name(variable.name)), variables_.size());
    if (is_new) {
        variables_.push_back(variable);
        first_sources_.push_back(source);
        rosters_.emplace_back();
    }
    Variable& joined = variables_[found->second];
    const Source& first = *sources_[first_sources_[found->second]];
    constexpr const char* unpack_hint = "--unpack joins what the values mean";
    if (const std::string here = clash(variable, joined); !here.empty()) {
        const bool is_packed = !Packing::of(variable).changes_nothing() || !Packing::of(joined).changes_nothing();
        throw Error(Fault::conflict,
                    fmt::format("{}: '{}' {} here, but {} in {}", file.name(), variable.name, here,
                                clash(joined, variable), first.name()),
                    is_packed && variable.type != joined.type ? unpack_hint : "");
    }
    const bool both_are_whole = file.contents().has_whole_definitions && first.contents().has_whole_definitions;
    if (const auto other =
            variable.repeats_definition ? std::nullopt : other_meaning(variable, joined, both_are_whole)) {
        ambiguities_.try_emplace(found->second, Fault::conflict,
                                 fmt::format("{}: '{}' {} in {}, so its stored values mean something else", file.name(),
                                             variable.name, other->words, first.name()),
                                 other->goes_by_unpacking ? unpack_hint : "--exclude leaves it out");
    } else if (variable.attributes != joined.attributes && !text_attribute(joined.attributes, "units").empty()) {
        // Whatever their spelling, they are the same.
        remove_attribute(variable, "units");
        if (is_time_units(text_attribute(joined.attributes, "units"))) {
            remove_attribute(variable, "calendar");
        }
    }
    if (!variable.repeats_definition) {
        drop_other_ranges(variable, joined, both_are_whole);
        share_error_bounds(variable, joined);
    }
    joined.local = joined.local || variable.local;
    if (joined.axis_names.empty()) {
        joined.axis_names = variable.axis_names;
    }
    if (joined.fill.empty()) {
        joined.fill = variable.fill;
    } else if (!variable.fill.empty() && variable.fill != joined.fill) {
        report_difference(fmt::format("the fill value of '{}'", variable.name), file);
    }
    if (!variable.attributes.empty()) {
        add_attributes(joined.attributes, variable.attributes, "'" + variable.name + "'", file);
    }
    return found->second;
}

std::optional<std::size_t> Join::time_variable_of(std::size_t variable) const {
    const std::size_t* time = in_nearest_group(time_variables_, variables_[variable].name);
    return time == nullptr || variables_[variable].constant ? std::nullopt : std::optional(*time);
}

const StepTimes* Join::times_of(std::size_t variable) const {
    const std::optional<std::size_t> time = time_variable_of(variable);
    if (!time || ambiguities_.contains(*time)) {
        return nullptr;
    }
    const std::scoped_lock lock(times_mutex_);
    return &times_.try_emplace(*time, *this, *time).first->second;
}

std::string Join::describe_with_time(std::size_t variable, Step step) const {
    const StepTimes* times = times_of(variable);
    const std::optional<Instant> instant = times == nullptr ? std::nullopt : times->at(step);
    return describe(variables_[variable], step) +
           (instant ? fmt::format(" (time {})", times->units().text(*instant)) : "");
}

void Join::require_one_meaning(std::size_t variable) const {
    if (const auto found = ambiguities_.find(variable); found != ambiguities_.end()) {
        throw Error(found->second);
    }
}

// The first input's least and greatest values would not be those of the whole.
void Join::drop_other_ranges(Variable& variable, Variable& joined, bool both_are_whole) {
    const Attribute* own = find_attribute(variable.attributes, actual_range);
    const Attribute* kept = find_attribute(joined.attributes, actual_range);
    if (own == nullptr && kept == nullptr) {
        return;
    }
    const std::string words =
        fmt::format("the {} of '{}' is left out: not all inputs state it alike", actual_range, joined.name);
    if (own != nullptr && kept != nullptr ? *own != *kept : both_are_whole || reported_.contains(words)) {
        remove_attribute(variable, actual_range);
        remove_attribute(joined, actual_range);
        if (reported_.insert(words).second) {
            context_.omit(words);
        }
    }
}

void Join::add_attributes(std::vector<Attribute>& kept, const std::vector<Attribute>& found, const std::string& owner,
                          const Source& source) {
    if (kept == found) {
        return;
    }
    for (const Attribute& attribute : found) {
        const auto known = std::ranges::find(kept, attribute.name, &Attribute::name);
        if (known == kept.end()) {
            kept.push_back(attribute);
        } else if (*known != attribute) {
            report_difference(fmt::format("attribute '{}' of {}", attribute.name, owner), source);
        }
    }
}

void Join::report_difference(const std::string& what, const Source& source) {
    if (reported_.insert(what).second) {
        context_.omit(fmt::format("{}: {} differs from an earlier input's, which is kept", source.name(), what));
    }
}

void Join::check_expected_ranks() const {
    if (!options_.expected_ranks) {
        return;
    }
    std::set<std::int64_t> ranks;
    std::uint64_t unranked = 0;
    for (const auto& source : sources_) {
        if (const std::int64_t rank = source->contents().identity.rank; rank == no_rank) {
            ++unranked;
        } else {
            ranks.insert(rank);
        }
    }
    if (ranks.size() + unranked != *options_.expected_ranks) {
        fail(Fault::conflict, "{}: {} ranks are expected, and {} are there", name(), *options_.expected_ranks,
             ranks.size() + unranked);
    }
}

// Whether a job has `step` from some ranks, but not from one of the `damaged`, each given with its job's size.
bool Join::lacks_any(const std::set<std::pair<std::int64_t, std::int64_t>>& damaged, Step step) const {
    std::map<std::int64_t, std::set<std::int64_t>> ranks_by_job;
    for (const Roster::Member& member : files_.at(step)) {
        if (const Identity& identity = sources_[member.source]->contents().identity; identity.rank != no_rank) {
            ranks_by_job[identity.writers].insert(identity.rank);
        }
    }
    return std::ranges::any_of(damaged, [&](const auto& file) {
        const auto job = ranks_by_job.find(file.first);
        return job != ranks_by_job.end() && !job->second.contains(file.second);
    });
}

// Never all of them: an error that names what is missing is of more use than an empty result.
std::vector<Step> Join::steps_lost_in_part() const {
    std::set<std::pair<std::int64_t, std::int64_t>> damaged;
    for (const auto& source : sources_) {
        if (const Contents& contents = source->contents(); contents.cut_short) {
            damaged.emplace(contents.identity.writers, contents.identity.rank);
        }
    }
    const std::vector<Step> steps = files_.steps();
    std::vector<Step> cut;
    std::vector<Step> incomplete;
    for (const Step step : steps) {
        const bool is_cut = lacks_any(damaged, step);
        if (is_cut) {
            cut.push_back(step);
        }
        if (is_cut || !missing_ranks(step).empty()) {
            incomplete.push_back(step);
        }
    }
    if (incomplete.size() < steps.size()) {
        return incomplete;
    }
    return cut.size() < steps.size() ? cut : std::vector<Step>();
}

std::vector<Holding> Join::holdings(std::size_t variable, Step step) const {
    std::vector<Holding> holdings;
    for (const Roster::Member& member : rosters_[variable].at(step)) {
        const Source* source = sources_[member.source].get();
        const StepLabels& labels = labels_[member.source];
        const Renumbering* renumbering =
            labels.by_group.empty() ? nullptr : labels.renumbering_of(source->variables()[member.variable]);
        if (renumbering == nullptr) {
            holdings.push_back({source, member.variable, labels.own(step)});
            continue;
        }
        // A file that was appended to after a restart may have a time twice, and a variable at only one of them.
        const auto records = renumbering->with_label(step);
        const std::vector<Step> steps = records.size() > 1 ? source->steps_of(member.variable) : std::vector<Step>();
        for (const auto& [label, own] : records) {
            if (records.size() == 1 || std::ranges::binary_search(steps, own)) {
                holdings.push_back({source, member.variable, own});
            }
        }
    }
    return holdings;
}

std::string Join::missing_ranks(Step step) const {
    std::vector<std::size_t> groups = files_.groups_at(step);
    if (groups.empty() != (step == no_step)) {
        return find_missing_ranks(step);
    }
    const std::scoped_lock lock(mutex_);
    std::string missing = complete_.contains(groups) ? "" : find_missing_ranks(step);
    if (missing.empty()) {
        complete_.insert(std::move(groups));
    }
    return missing;
}

std::string Join::find_missing_ranks(Step step) const {
    struct Job {
        const Source* first;
        std::vector<std::int64_t> ranks;
    };
    std::map<std::int64_t, Job> jobs;
    const auto add = [&](const Source& source) {
        if (const Identity& identity = source.contents().identity; identity.writers > 0) {
            jobs.try_emplace(identity.writers, Job{&source}).first->second.ranks.push_back(identity.rank);
        }
    };
    for (const Roster::Member& member : files_.at(step)) {
        add(*sources_[member.source]);
    }
    for (std::size_t source = 0; step == no_step && source < sources_.size(); ++source) {
        add(*sources_[source]);
    }
    for (auto& [writers, job] : jobs) {
        if (const std::string absent = absent_ranks(std::move(job.ranks), writers); !absent.empty()) {
            return step == no_step ? fmt::format("{}: {} missing from its set", job.first->name(), absent)
                                   : fmt::format("{}: {} missing from its step {}", job.first->name(), absent, step);
        }
    }
    return {};
}

DataModel Join::data_model() const {
    DataModel widest = DataModel::elements;
    for (const auto& source : sources_) {
        widest = std::max(widest, source->contents().data_model);
    }
    return widest;
}

bool Join::states_axis_names() const {
    return std::ranges::any_of(sources_, [](const auto& source) {
        return source->contents().data_model >= DataModel::named_arrays && !source->contents().lacks_axis_names;
    });
}

}  // namespace muster::array
