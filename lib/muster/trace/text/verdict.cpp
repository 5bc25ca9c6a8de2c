#include <muster/trace/text/verdict.hpp>

#include <muster/base/text/escape.hpp>
#include <muster/trace/time.hpp>

#include <fmt/core.h>

#include <map>

namespace muster::trace {
namespace {

class Verdict {
public:
    Verdict(const Diagnosis& diagnosis, const Definitions& definitions)
        : diagnosis_(&diagnosis), definitions_(&definitions) {}

    std::string text() {
        if (diagnosis_->has_ended_well()) {
            return "The job ended well: no rank was left in MPI.";
        }
        const bool runs = std::ranges::count(diagnosis_->standings, Fate::running, &Standing::fate) > 0;
        if (diagnosis_->culprits.empty()) {
            return "The job is running, and its ranks still make calls.";
        }
        std::vector<std::string> sentences;
        for (const std::vector<Rank>& ranks : alike(diagnosis_->ends)) {
            sentences.push_back(name_of(ranks) + " " + fate_of(ranks));
        }
        for (const std::vector<Rank>& cycle : diagnosis_->cycles) {
            sentences.push_back(deadlock_of(cycle));
        }
        if (sentences.size() > most_told) {
            sentences[most_told] = fmt::format("the table has {} more such causes", sentences.size() - most_told);
            sentences.resize(most_told + 1);
        }
        if (!diagnosis_->waiting.empty()) {
            sentences.push_back(fmt::format("behind that, {} {}waited for {}{}", name_of(diagnosis_->waiting),
                                            runs ? by_number(diagnosis_->waiting, "has ", "have ") : "",
                                            diagnosis_->waiting.size() > 1 ? "up to " : "",
                                            longest_of(diagnosis_->waiting)));
        }
        const auto is_brief = [this](Rank rank) {
            const Standing& one = diagnosis_->of(rank);
            return one.fate == Fate::running && (!one.is_in_call || one.duration() < nanoseconds_per_second);
        };
        if (runs && std::ranges::all_of(diagnosis_->culprits, is_brief) &&
            std::ranges::all_of(diagnosis_->waiting, is_brief)) {
            sentences.emplace_back("no rank has waited for as long as a second, so the job may just be at work");
        }
        std::string all;
        for (std::string& sentence : sentences) {
            sentence[0] = static_cast<char>(std::toupper(sentence[0]));
            all += (all.empty() ? "" : " ") + sentence + ".";
        }
        return printable_line(all);
    }

private:
    static constexpr std::size_t most_told = 4;

    static const char* by_number(std::span<const Rank> ranks, const char* one, const char* many) {
        return ranks.size() == 1 ? one : many;
    }

    static std::string name_of(std::span<const Rank> ranks) {
        constexpr std::size_t longest = 60;
        const std::string list = RankList(ranks).text();
        return list.size() <= longest
                   ? by_number(ranks, "rank ", "ranks ") + list
                   : fmt::format("{} ranks ({},...)", ranks.size(), list.substr(0, list.rfind(',', longest)));
    }

    [[nodiscard]] std::string longest_of(std::span<const Rank> ranks) const {
        double longest = 0;
        for (const Rank rank : ranks) {
            longest = std::max(longest, static_cast<double>(diagnosis_->of(rank).duration()) / 1e9);
        }
        return longest >= 7200  ? fmt::format("{:.1f} h", longest / 3600)
               : longest >= 120 ? fmt::format("{:.0f} min", longest / 60)
               : longest >= 0.1 ? fmt::format("{:.1f} s", longest)
                                : fmt::format("{:.1f} ms", longest * 1e3);
    }

    [[nodiscard]] std::vector<std::vector<Rank>> alike(std::span<const Rank> ranks) const {
        std::map<std::tuple<Fate, std::string, bool, NameId, std::string>, std::vector<Rank>> groups;
        for (const Rank rank : ranks) {
            const Standing& one = diagnosis_->of(rank);
            groups[{one.fate, one.cause, one.is_in_call, one.call, one.site}].push_back(rank);
        }
        std::vector<std::vector<Rank>> all;
        std::ranges::transform(groups, std::back_inserter(all), [](const auto& group) { return group.second; });
        std::ranges::sort(all);
        return all;
    }

    [[nodiscard]] std::string call_of(const Standing& one) const {
        const std::string& name = definitions_->names[one.call].text;
        return one.site.empty() ? name : fmt::format("{} ({})", name, one.site);
    }

    [[nodiscard]] std::string place_of(const Standing& one) const {
        return one.is_in_call  ? "in " + call_of(one)
               : one.call == 0 ? "outside MPI"
                               : "outside MPI, after " + call_of(one);
    }

    // The communicator is worth naming if it is not the world.
    [[nodiscard]] std::string details_of(const Envelope& envelope) const {
        const Communicator& on = definitions_->communicators[envelope.communicator];
        return (envelope.tag != unknown ? fmt::format(" with tag {}", envelope.tag) : "") +
               (on.key.empty() || on.key == "world" ? "" : fmt::format(" on '{}'", on.name.empty() ? on.key : on.name));
    }

    [[nodiscard]] std::string fate_of(std::span<const Rank> ranks) const {
        const Standing& one = diagnosis_->of(ranks.front());
        switch (one.fate) {
            case Fate::running:
                return fmt::format("{} been {}, for {}", by_number(ranks, "has", "have"), place_of(one),
                                   longest_of(ranks));
            case Fate::finished:
                return fmt::format("{} finished", by_number(ranks, "has", "have"));
            case Fate::crashed:
                return fmt::format("died of {} {}", one.cause, place_of(one));
            case Fate::aborted:
                return definitions_->names[one.call].text == "MPI_Abort" ? "called " + call_of(one)
                                                                         : "called MPI_Abort " + place_of(one);
            case Fate::exited:
                return fmt::format("exited with status {} {}", one.cause, place_of(one));
            case Fate::killed:
                return fmt::format("had been {}, for {} when {} ended{}", place_of(one), longest_of(ranks),
                                   by_number(ranks, "it", "they"),
                                   one.has_partners
                                       ? "; no partner was missing, so look for an error from MPI in the job's output"
                                       : "");
            case Fate::cut:
                return fmt::format("{} last seen {}", by_number(ranks, "was", "were"), place_of(one));
            case Fate::paused:
                return fmt::format("{} logging paused, and may be anywhere", by_number(ranks, "has", "have"));
            default:
                return fmt::format("{} no log among the inputs", by_number(ranks, "has", "have"));
        }
    }

    [[nodiscard]] std::string deadlock_of(const std::vector<Rank>& cycle) const {
        std::string text = fmt::format("a deadlock holds {}, for {}:", name_of(cycle), longest_of(cycle));
        const auto wait_of = [&](const Standing& one) { return place_of(one) + details_of(one.awaited); };
        if (cycle.size() <= most_told) {
            for (const Rank rank : cycle) {
                const Standing& one = diagnosis_->of(rank);
                text += fmt::format(
                    "{} rank {} waits {} for {}", rank == cycle.front() ? "" : ";", rank, wait_of(one),
                    one.awaited.peer == unknown && one.waits_for_any ? "any rank" : name_of(*one.waits_for));
            }
        } else {
            const std::vector<std::vector<Rank>> groups = alike(cycle);
            for (const std::vector<Rank>& ranks : std::span(groups).first(std::min(groups.size(), most_told))) {
                text += fmt::format("{} {} {} {}", &ranks == groups.data() ? "" : ";", name_of(ranks),
                                    by_number(ranks, "waits", "wait"), place_of(diagnosis_->of(ranks.front())));
            }
        }
        for (const Rank rank : cycle) {
            if (const std::optional<Envelope>& sent = diagnosis_->of(rank).unreceived) {
                return text + fmt::format(". Rank {} has sent rank {} a message{}, which no receive takes", sent->peer,
                                          rank, details_of(*sent));
            }
        }
        return text;
    }

    const Diagnosis* diagnosis_;
    const Definitions* definitions_;
};

}  // namespace

std::string verdict_of(const Diagnosis& diagnosis, const Definitions& definitions) {
    return Verdict(diagnosis, definitions).text();
}

}  // namespace muster::trace
