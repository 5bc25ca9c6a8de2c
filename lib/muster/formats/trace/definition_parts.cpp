#include <muster/formats/trace/definition_parts.hpp>

#include <muster/trace/attributes.hpp>
#include <muster/trace/runs.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace muster::formats {
namespace {

using enum DefinitionPart;
using trace::Definitions;

constexpr std::array<std::string_view, 13> part_texts{"names that no event has",
                                                      "colours",
                                                      "categories",
                                                      "layouts of attributes",
                                                      "communicators that no event uses",
                                                      "names of communicators",
                                                      "members of communicators",
                                                      "ranks and threads without events",
                                                      "names of locations",
                                                      "hosts",
                                                      "records of clock corrections",
                                                      "the size of the job",
                                                      "attributes of the trace"};
static_assert(part_texts.size() == static_cast<std::size_t>(attributes) + 1);

// A job is as large as its ranks show, unless it is said to be larger.
trace::Rank size_of_job(const Definitions& definitions) {
    const std::vector<trace::Rank> ranks = ranks_of(definitions);
    return std::max(definitions.job_size, ranks.empty() ? 0 : ranks.back() + 1);
}

std::set<std::string> each_attribute(ByteView bytes) {
    std::set<std::string> each;
    for (trace::AttributeReader reader(bytes); reader.next();) {
        // That one only ties the logs of a run together.
        if (reader.key() != trace::run_key) {
            each.insert(trace::attributes_text(trace::Attributes().add(reader.key(), reader.value())));
        }
    }
    return each;
}

class Comparison {
public:
    Comparison(const Definitions& earlier, const Definitions& later) : earlier_(&earlier), later_(&later) {}

    DefinitionParts run() {
        compare_names();
        compare_communicators();
        compare_locations();
        const auto sorted = [](const auto& items) { return std::multiset(items.begin(), items.end()); };
        require(corrections, std::ranges::includes(sorted(later_->corrections), sorted(earlier_->corrections)));
        require(job_size, earlier_->job_size <= size_of_job(*later_));
        require(attributes,
                std::ranges::includes(each_attribute(later_->attributes), each_attribute(earlier_->attributes)));
        return lacking_;
    }

private:
    void require(DefinitionPart part, bool is_there) {
        if (!is_there) {
            lacking_.add(part);
        }
    }
    template <class Value>
    void require_equal(DefinitionPart part, const Value& earlier, const Value& later) {
        require(part, earlier.empty() || earlier == later);
    }

    void compare_names() {
        std::map<std::pair<std::string_view, std::string_view>, const trace::Name*> known;
        for (const trace::Name& name : later_->names) {
            known[{name.text, name.category}] = &name;
        }
        const trace::Name none;
        for (const trace::Name& name : earlier_->names) {
            auto found = known.find({name.text, name.category});
            if (found == known.end()) {
                found = known.lower_bound({name.text, ""});
            }
            const bool is_known = found != known.end() && found->first.first == name.text;
            const trace::Name& other = is_known ? *found->second : none;
            require(unused_names, is_known);
            require_equal(colours, name.colour, other.colour);
            require_equal(categories, name.category, other.category);
            require_equal(layouts, name.layout, other.layout);
        }
    }

    void compare_communicators() {
        // Every job has these two kinds, so their members go without saying.
        const trace::RankList world = trace::RankList::world(size_of_job(*later_));
        const auto is_implied = [&](const trace::Communicator& group) {
            return group.key == "world"
                       ? group.members.empty() || group.members.text() == world.text()
                       : group.members.size() == 1 && group.key == "self@" + std::to_string(group.members.lowest());
        };
        std::map<std::string_view, const trace::Communicator*> known;
        for (const trace::Communicator& group : later_->communicators) {
            known[group.key] = &group;
        }
        const trace::Communicator none;
        for (const trace::Communicator& group : earlier_->communicators) {
            const auto found = known.find(group.key);
            const trace::Communicator& other = found == known.end() ? none : *found->second;
            require_equal(communicator_names, group.name, other.name);
            if (!is_implied(group)) {
                require(unused_communicators, found != known.end());
                require_equal(members, group.members.text(), other.members.text());
                require_equal(members, group.remote.text(), other.remote.text());
            }
        }
    }

    void compare_locations() {
        std::map<trace::Location, const trace::LocationInfo*> known;
        // A rank runs on one host, which some formats give for each thread and others once.
        std::set<std::pair<trace::Rank, std::string_view>> known_hosts;
        for (const trace::LocationInfo& info : later_->locations) {
            known[info.location] = &info;
            known_hosts.emplace(info.location.rank, info.host);
        }
        for (const trace::LocationInfo& info : earlier_->locations) {
            const auto found = known.find(info.location);
            require(empty_locations, found != known.end());
            require_equal(location_names, info.name, found == known.end() ? std::string() : found->second->name);
            require(hosts, info.host.empty() || known_hosts.contains({info.location.rank, info.host}));
        }
    }

    const Definitions* earlier_;
    const Definitions* later_;
    DefinitionParts lacking_;
};

}  // namespace

DefinitionParts DefinitionParts::all() {
    DefinitionParts parts;
    parts.bits_ = (1U << part_texts.size()) - 1;
    return parts;
}

DefinitionParts DefinitionParts::without(DefinitionParts others) const {
    others.bits_ = bits_ & ~others.bits_;
    return others;
}

std::string DefinitionParts::text() const {
    std::string text;
    for (std::size_t part = 0; part < part_texts.size(); ++part) {
        if ((bits_ >> part & 1U) != 0) {
            text += text.empty() ? "" : (bits_ >> part == 1 ? " and " : ", ");
            text += part_texts[part];
        }
    }
    return text;
}

DefinitionParts lacking_parts(const Definitions& earlier, const Definitions& later) {
    return Comparison(earlier, later).run();
}

}  // namespace muster::formats
