#include <muster/trace/runs.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/trace/attributes.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

namespace muster::trace {
namespace {

std::string variable(const char* name) {
    const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the library sets none.
    return value != nullptr ? value : "";
}

std::string_view runs_of(ByteView attributes) {
    for (AttributeReader reader(attributes); reader.next();) {
        if (const auto* text = std::get_if<std::string_view>(&reader.value()); text && reader.key() == run_key) {
            return *text;
        }
    }
    return {};
}

}  // namespace

std::string launched_run(Rank rank) {
    std::string id = variable("PMIX_NAMESPACE");
    // An mpirun within a Slurm job passes on the variables of its own daemons, which are not the ranks'.
    if (id.empty() && !variable("SLURM_STEP_ID").empty() && variable("SLURM_PROCID") == std::to_string(rank)) {
        id = fmt::format("slurm.{}.{}", variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"));
    }
    return id;
}

std::string join_runs(std::string_view some, std::string_view others) {
    std::set<std::string_view> ids;
    for (const std::string_view text : {some, others}) {
        std::ranges::copy(split(text, " "), std::inserter(ids, ids.end()));
    }
    ids.erase("");
    return fmt::to_string(fmt::join(ids, " "));
}

Bytes take_runs(Definitions& definitions) {
    Attributes taken;
    Attributes kept;
    for (AttributeReader reader(definitions.attributes); reader.next();) {
        (reader.key() == run_key ? taken : kept).add(reader.key(), reader.value());
    }
    definitions.attributes = Bytes(kept.bytes());
    return Bytes(taken.bytes());
}

void Runs::add(const std::string& name, const Definitions& definitions, const std::optional<Summary>& summary,
               bool is_merged) {
    if (!is_merged && definitions.job_size > 0) {
        first_inputs_.try_emplace(definitions.job_size, name);
    }
    if (const std::string_view runs = runs_of(definitions.attributes); !runs.empty()) {
        Share& share = shares_.try_emplace(std::string(runs), Share{.first_input = name}).first->second;
        const auto add_ranks = [&](const auto& entries) {
            for (const auto& entry : entries) {
                share.ranks.insert(entry.location.rank);
            }
        };
        summary ? add_ranks(summary->locations) : add_ranks(definitions.locations);
    }
}

void Runs::report(const Context& context) const {
    if (first_inputs_.size() > 1) {
        const auto& [least, smaller] = *first_inputs_.begin();
        const auto& [most, larger] = *first_inputs_.rbegin();
        return context.omit(
            fmt::format("{} and {} are logs of different runs, of {} and {} ranks", smaller, larger, least, most));
    }
    if (shares_.size() < 2) {
        return;
    }
    const Share& first = shares_.begin()->second;
    for (const auto& [runs, share] : shares_) {
        if (share.ranks != first.ranks) {
            const auto [one, other] = std::minmax(first.first_input, share.first_input);
            return context.omit(fmt::format("{} and {} are logs of different runs", one, other));
        }
    }
    context.note("the inputs hold several runs of the same ranks, which are read one after the other, as a restart");
}

}  // namespace muster::trace
