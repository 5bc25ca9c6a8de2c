#include <muster/array/join/step_labels.hpp>

#include <muster/array/conventions/time_axis.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>

#include <fnmatch.h>

#include <map>
#include <set>

namespace muster::array {
namespace {

constexpr const char* digits = "0123456789";

bool matches(const std::string& glob, const std::string& text) {
    return ::fnmatch(glob.c_str(), text.c_str(), FNM_PATHNAME) == 0;
}

// As many parts of `path` as `pattern` has.
std::string last_parts(const std::string& path, const std::string& pattern) {
    auto slashes = std::ranges::count(pattern, '/');
    std::size_t begin = path.size();
    while (begin > 0 && (path[begin - 1] != '/' || slashes-- > 0)) {
        --begin;
    }
    return path.substr(begin);
}

using Names = std::set<std::string_view>;

bool meet(const Names& a, const Names& b) {
    return std::ranges::any_of(a, [&](std::string_view name) { return b.contains(name); });
}

// The variables of a set of files.
struct SetNames {
    SetNames() = default;
    explicit SetNames(std::span<const std::unique_ptr<Source>> set) {
        std::map<std::pair<bool, std::size_t>, Names> by_weight;
        std::set<const std::vector<Variable>*> seen;
        for (const auto& source : set) {
            if (!seen.insert(&source->variables()).second) {
                continue;
            }
            Names own;
            for (const Variable& variable : source->variables()) {
                own.insert(bare_name(variable.name));
                by_weight[{!variable.constant, variable.axes}].insert(bare_name(variable.name));
            }
            all.insert(own.begin(), own.end());
            by_file.insert(std::move(own));
        }
        chief = by_weight.empty() ? Names() : by_weight.rbegin()->second;
    }

    Names all;
    /// Those with steps and the most axes, unlike the coordinates that every file has.
    Names chief;
    std::set<Names> by_file;
};

bool has_variables_with_steps(const std::unique_ptr<Source>& source) {
    return !source->contents().cut_short && !std::ranges::all_of(source->variables(), &Variable::constant);
}

class Chain {
public:
    explicit Chain(const Sources& sources) : sources_(&sources) {}

    // The sources up to `end` are the next set.
    void add_set(std::size_t end) {
        const std::size_t begin = labels.size();
        check_variables(begin, end);
        std::set<Step> steps;
        for (std::size_t i = begin; i < end; ++i) {
            const std::vector<Step>& own = (*sources_)[i]->steps();
            steps.insert(own.begin(), own.end());
        }
        const bool stepless = steps.empty();
        // Such as an empty list along an unlimited axis.
        if (stepless &&
            std::ranges::any_of(std::span(*sources_).subspan(begin, end - begin), has_variables_with_steps)) {
            labels.resize(end);
            return;
        }
        if (stepless) {
            steps.insert(0);
        }
        const Step first = std::exchange(has_begun_, true) ? next_ : *steps.begin();
        std::int64_t length = 0;
        if (steps.size() > 1) {
            spacing_ = wrapping_subtract(*steps.rbegin(), *std::next(steps.rbegin()));
        }
        if (__builtin_sub_overflow(*steps.rbegin(), *steps.begin(), &length) ||
            __builtin_add_overflow(first, length, &next_) || __builtin_add_overflow(next_, spacing_, &next_)) {
            fail(Fault::limit, "{}: --concat would number its steps past 64 bits", (*sources_)[begin]->name());
        }
        labels.resize(end, stepless ? StepLabels{.constants = first}
                                    : StepLabels{.shift = wrapping_subtract(first, *steps.begin())});
    }

    std::vector<StepLabels> labels;

private:
    void check_variables(std::size_t begin, std::size_t end) {
        const SetNames own({sources_->data() + begin, end - begin});
        // Of T.0 T.1 U.0 U.1, the last T and the first U make one set; or each is a set, if all have a time.
        const auto bridges = [&](const Names& file) { return meet(file, before_last_.all) && meet(file, own.all); };
        const bool is_patched = meet(before_last_.all, last_.all) && meet(last_.all, own.all) &&
                                !meet(before_last_.all, own.all) && std::ranges::none_of(last_.by_file, bridges);
        const bool is_unrelated =
            meet(last_.all, own.all) && !meet(last_.chief, own.all) && !meet(own.chief, last_.all);
        if (is_patched || is_unrelated) {
            throw Error(
                Fault::usage,
                fmt::format("{}: --concat cannot tell its steps, since the files before it hold other variables",
                            (*sources_)[begin]->name()),
                "--concat each variable's files by themselves, and merge the results");
        }
        before_last_ = std::exchange(last_, own);
    }

    const Sources* sources_;
    /// Of the two latest sets.
    SetNames before_last_;
    SetNames last_;
    bool has_begun_ = false;
    Step next_ = 0;
    std::int64_t spacing_ = 1;
};

}  // namespace

Renumbering::Renumbering(std::vector<std::pair<Step, Step>> labels) : by_own_(std::move(labels)) {
    for (const auto& [own, label] : by_own_) {
        by_label_.emplace_back(label, own);
    }
    std::ranges::sort(by_label_);
}

std::optional<Step> Renumbering::label(Step own) const {
    const auto found = std::ranges::lower_bound(by_own_, own, {}, &std::pair<Step, Step>::first);
    return found != by_own_.end() && found->first == own ? std::optional(found->second) : std::nullopt;
}

std::span<const std::pair<Step, Step>> Renumbering::with_label(Step label) const {
    const auto found = std::ranges::equal_range(by_label_, label, {}, &std::pair<Step, Step>::first);
    return {found.begin(), found.end()};
}

const Renumbering* StepLabels::renumbering_of(const Variable& variable) const {
    const auto* found = by_group.empty() || variable.constant ? nullptr : in_nearest_group(by_group, variable.name);
    return found == nullptr ? nullptr : found->get();
}

std::vector<Step> StepLabels::label(const Variable& variable, std::vector<Step> own) const {
    const Renumbering* renumbering = renumbering_of(variable);
    for (Step& step : own) {
        step = renumbering == nullptr ? label(step) : renumbering->label(step).value_or(no_step);
    }
    if (renumbering != nullptr) {
        std::erase(own, no_step);
        std::ranges::sort(own);
        own.erase(std::unique(own.begin(), own.end()), own.end());
    }
    return own;
}

std::vector<Step> StepLabels::steps_of(const Source& source) const {
    if (constants != no_step) {
        return {constants};
    }
    const auto is_in_a_group = [](const Variable& variable) { return !group_prefix(variable.name).empty(); };
    if (by_group.empty() || std::ranges::none_of(source.variables(), is_in_a_group)) {
        return label({}, source.steps());
    }
    std::set<Step> steps;
    for (std::size_t variable = 0; variable < source.variables().size(); ++variable) {
        std::ranges::copy(label(source.variables()[variable], source.steps_of(variable)),
                          std::inserter(steps, steps.end()));
    }
    steps.erase(no_step);
    return {steps.begin(), steps.end()};
}

Step step_in_name(const std::string& path, const std::string& pattern) {
    const std::size_t mark = pattern.find("%s");
    if (mark == std::string::npos || pattern.find("%s", mark + 1) != std::string::npos) {
        fail(Fault::usage, "--step-from: '{}' must hold one %s, which stands for the step", pattern);
    }
    const std::string name = last_parts(path, pattern);
    std::optional<Step> step;
    for (std::size_t begin = name.find_first_of(digits); begin != std::string::npos;) {
        const std::size_t end = std::min(name.find_first_not_of(digits, begin), name.size());
        if (matches(pattern.substr(0, mark), name.substr(0, begin)) &&
            matches(pattern.substr(mark + 2), name.substr(end))) {
            const Step found = parse_integer(name.substr(begin, end - begin), path);
            if (step && step != found) {
                fail(Fault::usage, "{}: by --step-from '{}', its step could be {} or {}", path, pattern, *step, found);
            }
            step = found;
        }
        begin = name.find_first_of(digits, end);
    }
    if (!step) {
        throw Error(Fault::usage, fmt::format("{}: its name does not match --step-from '{}'", path, pattern),
                    "the pattern must match the whole name: %s is the step's digits, and * is anything");
    }
    return *step;
}

std::vector<StepLabels> labels_from_names(const Sources& sources, const std::string& pattern) {
    std::vector<StepLabels> labels;
    for (const auto& source : sources) {
        const Step step = step_in_name(source->name(), pattern);
        const std::vector<Step>& own = source->steps();
        if (own.size() > 1) {
            throw Error(Fault::usage,
                        fmt::format("{}: holds {} steps, and --step-from gives it one", source->name(), own.size()),
                        "--concat puts the steps of one set after those of another");
        }
        if (own.empty()) {
            labels.push_back({.constants = source->contents().cut_short ? no_step : step});
        } else {
            labels.push_back({.shift = wrapping_subtract(step, own[0])});
        }
    }
    return labels;
}

std::vector<StepLabels> labels_end_to_end(const Sources& sources) {
    Chain chain(sources);
    // A rank's names are listed only once it has a second file in the set, which few have.
    struct Seen {
        const Source* unlisted = nullptr;
        Names names;
    };
    std::map<std::int64_t, Seen> by_rank;
    const auto name_of = [](const Variable& variable) { return bare_name(variable.name); };
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const Identity& identity = sources[i]->contents().identity;
        Seen& seen = by_rank[identity.rank];
        if (seen.unlisted != nullptr) {
            std::ranges::transform(seen.unlisted->variables(), std::inserter(seen.names, seen.names.end()), name_of);
        }
        const auto came_before = [&](const Variable& variable) { return seen.names.contains(name_of(variable)); };
        const bool other_job = i > 0 && identity.writers != sources[i - 1]->contents().identity.writers;
        if (other_job || std::ranges::any_of(sources[i]->variables(), came_before)) {
            chain.add_set(i);
            by_rank.clear();
        }
        by_rank[identity.rank].unlisted = sources[i].get();
    }
    chain.add_set(sources.size());
    return std::move(chain.labels);
}

}  // namespace muster::array
