#include <muster/trace/merge/parts.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/matching/numbering.hpp>
#include <muster/trace/matching/restarts.hpp>
#include <muster/trace/merge/merge.hpp>
#include <muster/trace/merge/unifier.hpp>
#include <muster/trace/runs.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace muster::trace {

struct Parts::Member {
    std::string name;
    std::optional<Summary> summary;
    Extent extent;
    bool is_merged;
    bool states_job;
    /// The ranks of a job often have the same names, and then share this.
    std::shared_ptr<IdMap> ids;
    std::unique_ptr<Source> source;

    [[nodiscard]] bool touches(const Window& window) const {
        return !summary || std::ranges::any_of(summary->locations, [&](const Summary::OfLocation& entry) {
            return entry.extent.first <= window.last &&
                   (window.with_open_states || entry.extent.last >= window.first) &&
                   window.ranks.contains(entry.location.rank);
        });
    }
};

namespace {

// The ranks below `count` that `present`, which ascends, lacks.
RankList missing_ranks(const std::vector<Rank>& present, Rank count) {
    RankList missing;
    Rank next = 0;
    const auto skip_to = [&](Rank rank) {
        if (rank > next) {
            missing.append({.first = next, .stride = 1, .count = rank - next});
        }
    };
    for (const Rank rank : present) {
        skip_to(rank);
        next = rank + 1;
    }
    skip_to(count);
    return missing;
}

std::string describe_missing(const RankList& missing) {
    constexpr std::size_t longest = 200;
    std::string text = missing.text();
    if (text.size() > longest) {
        text = text.substr(0, text.rfind(',', longest)) + ",...";
    }
    return missing.size() == 1 ? fmt::format("rank {} is missing", text) : fmt::format("ranks {} are missing", text);
}

void check_names(const Part& part) {
    for (const Name& name : part.definitions.names) {
        if (name.text.size() > Name::max_size) {
            fail(Fault::limit, "{}: a name of {} bytes is past the limit of {}", part.name, name.text.size(),
                 Name::max_size);
        }
    }
}

// Each input's are within the limit, and no output could hold more.
void check_size(ByteView attributes) {
    if (attributes.size() > max_attributes_size) {
        fail(Fault::limit, "the inputs' attributes take {} bytes together, which is past the limit of {}",
             attributes.size(), max_attributes_size);
    }
}

}  // namespace

Parts::Parts(Context context, const SurveyParts& survey)
    : context_(std::move(context)), name_quota_(std::make_unique<NameQuota>(context_)) {
    Unifier unifier(name_quota_.get());
    Runs runs;
    std::set<std::string> formats;
    std::map<Location, std::string> location_names;
    survey(context_, [&](Part part) {
        for (const LocationInfo& info : part.definitions.locations) {
            if (!info.name.empty() && location_names.try_emplace(info.location, info.name).first->second != info.name) {
                context_.omit(fmt::format(
                    "{}: rank {}, thread {} is '{}' here, and '{}' in another input; they become one", part.name,
                    info.location.rank, info.location.thread, info.name, location_names[info.location]));
            }
        }
        check_names(part);
        formats.insert(part.format);
        accounts_.add(part.name, part.account);
        is_seekable_ = is_seekable_ && part.is_seekable && !part.needs_numbering;
        needs_numbering_ = needs_numbering_ || part.needs_numbering;
        is_read_only_ = is_read_only_ || part.is_read_only;
        for (const Summary::OfLocation& entry :
             part.summary ? std::span(part.summary->locations) : std::span<Summary::OfLocation>()) {
            part.definitions.locations.push_back({.location = entry.location});
        }
        runs.add(part.name, part.definitions, part.summary, part.is_merged);
        const Extent extent = part.summary ? part.summary->total() : Extent{};
        auto ids = std::make_shared<IdMap>(unifier.add(std::move(part.definitions)));
        if (!members_.empty() && *members_.back().ids == *ids) {
            ids = members_.back().ids;
        } else {
            name_quota_->add_ids(ids->names.size() + ids->communicators.size());
        }
        members_.push_back({.name = std::move(part.name),
                            .summary = std::move(part.summary),
                            .extent = extent,
                            .is_merged = part.is_merged,
                            .states_job = part.states_job,
                            .ids = std::move(ids),
                            .source = std::move(part.source)});
    });
    const IdMap sorted = unifier.finish(definitions_);
    check_size(definitions_.attributes);
    if (const std::set<std::string>& keys = unifier.disputed_attributes(); !keys.empty()) {
        context_.omit(fmt::format("the inputs differ in the attribute '{}'{}; one value is kept", *keys.begin(),
                                  keys.size() > 1 ? fmt::format(" and {} more", keys.size() - 1) : ""));
    }
    for (const IdMap* previous = nullptr; Member & member : members_) {
        if (std::exchange(previous, member.ids.get()) != member.ids.get()) {
            member.ids->follow_with(sorted);
        }
    }
    for (const std::string& format : formats) {
        format_ += (format_.empty() ? "" : "+") + format;
    }
    if (std::ranges::all_of(members_, [](const Member& member) { return member.summary.has_value(); })) {
        order_members();
    }
    runs.report(context_);
}

Parts::~Parts() = default;

// A restarted job continues a location in a later file. The order of the members then breaks ties at the seam.
void Parts::order_members() {
    struct Stretch {
        Location location;
        Extent extent;
        std::size_t member;
    };
    const auto stretches_in_order = [this] {
        std::vector<Stretch> stretches;
        for (std::size_t member = 0; member < members_.size(); ++member) {
            for (const Summary::OfLocation& entry : members_[member].summary->locations) {
                stretches.push_back({.location = entry.location, .extent = entry.extent, .member = member});
            }
        }
        std::ranges::sort(stretches, {}, [](const Stretch& s) {
            return std::tie(s.location, s.extent.first, s.extent.last, s.member);
        });
        return stretches;
    };
    std::vector<Stretch> stretches = stretches_in_order();
    shares_locations_ = std::ranges::adjacent_find(stretches, {}, &Stretch::location) != stretches.end();
    if (shares_locations_) {
        std::ranges::stable_sort(members_, {},
                                 [](const Member& m) { return std::pair(m.extent.first, m.extent.last); });
        stretches = stretches_in_order();
    }

    Summary all;
    for (std::size_t at = 0; at < stretches.size(); ++at) {
        const Stretch& later = stretches[at];
        if (at == 0 || stretches[at - 1].location != later.location) {
            all.locations.push_back({.location = later.location});
        } else if (const Stretch& earlier = stretches[at - 1];
                   later.extent.first < earlier.extent.last || later.extent.first == earlier.extent.first ||
                   (later.extent.first == earlier.extent.last && later.member < earlier.member)) {
            throw Error(Fault::conflict,
                        fmt::format("{} and {} both hold rank {}, thread {}, at time {}", members_[earlier.member].name,
                                    members_[later.member].name, later.location.rank, later.location.thread,
                                    seconds_text(later.extent.first)),
                        "leave one out; or, if they are different processes, give one a rank with --as-rank FILE=N");
        }
        all.locations.back().extent.include(later.extent);
    }
    for (const Member& member : members_) {
        all.include({.kinds = member.summary->kinds});
    }
    may_restart_ = shares_locations_ &&
                   std::ranges::any_of(std::array{Kind::send, Kind::recv, Kind::collective},
                                       [&](Kind kind) { return all.kinds[static_cast<std::size_t>(kind)] > 0; });
    summary_ = std::move(all);
}

void Parts::check_ranks(std::optional<std::uint64_t> expected, bool needs_all) const {
    const std::vector<Rank> ranks = ranks_of(definitions_);
    if (expected && *expected != ranks.size()) {
        const RankList missing = missing_ranks(ranks, static_cast<Rank>(std::min<std::uint64_t>(*expected, max_rank)));
        fail(Fault::conflict, "{} ranks were expected, and the inputs hold {}{}", *expected, ranks.size(),
             missing.empty() ? "" : ": " + describe_missing(missing));
    }
    // One rank's own file is no set with gaps.
    const bool whole_by_intent = members_.size() == 1 && (members_[0].is_merged || ranks.size() == 1);
    if (const RankList missing = missing_ranks(ranks, definitions_.job_size);
        !expected && !whole_by_intent && !missing.empty()) {
        if (needs_all && std::ranges::count(members_, true, &Member::states_job) > 1) {
            context_.loss(fmt::format("{} from a job of {}; --partial accepts that", describe_missing(missing),
                                      definitions_.job_size));
        } else {
            context_.omit(describe_missing(missing));
        }
    }
}

StreamPointer Parts::read(const Window& window) const {
    Window asked = may_restart_ ? Window{.last = window.last} : window;
    if (needs_numbering_) {
        asked.first = earliest_time;
        asked.only = {};
    }
    if (shares_locations_ && window.with_open_states) {
        // No file's checkpoints know of the states that an earlier file left open.
        asked.first = earliest_time;
    }
    std::vector<Lane> lanes;
    for (const Member& member : members_) {
        if (!asked.is_everything() && !member.touches(asked)) {
            continue;
        }
        const bool keeps_ids = member.ids->is_identity();
        Window own = asked;
        if (asked.only.names && !keeps_ids) {
            own.only.names = [wanted = asked.only.names, ids = member.ids.get()](NameId name) {
                return name >= ids->names.size() || wanted(ids->names[name]);
            };
        }
        for (Lane& lane : member.source->lanes(own)) {
            if (!keeps_ids) {
                lane.open = [open = std::move(lane.open), ids = member.ids.get()](std::size_t events) {
                    return transform(open(events), [ids](Slice& slice) { ids->apply(slice); });
                };
            }
            lanes.push_back(std::move(lane));
        }
    }
    StreamPointer merged = merge(context_, std::move(lanes), definitions_.locations.size());
    if (needs_numbering_) {
        merged = number_in_order(context_, std::move(merged));
    }
    return may_restart_ ? separate_runs(context_, std::move(merged)) : std::move(merged);
}

}  // namespace muster::trace
