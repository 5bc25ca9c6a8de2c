#include <muster/trace/merge/unifier.hpp>

#include <muster/trace/attributes.hpp>
#include <muster/trace/runs.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace muster::trace {
namespace {

void choose(std::string& kept, std::string offered) {
    if (kept.empty() || (!offered.empty() && offered < kept)) {
        kept = std::move(offered);
    }
}

void choose(RankList& kept, RankList offered) {
    if (offered.size() > kept.size() || (offered.size() == kept.size() && offered < kept)) {
        kept = std::move(offered);
    }
}

// The first bytes of a text, as numbers that sort as it does.
using Beginning = std::array<std::uint32_t, 3>;

Beginning beginning_of(const Name& name) {
    Beginning beginning{};
    for (std::size_t i = 0; i < std::min(name.text.size(), sizeof beginning); ++i) {
        beginning.at(i / 4) |= std::uint32_t{static_cast<std::uint8_t>(name.text[i])} << (24 - 8 * (i % 4));
    }
    return beginning;
}

Beginning beginning_of(const Communicator& /*communicator*/) { return {}; }

// Sorts `items` in their place, and returns where each went.
template <class Items, class Key>
std::vector<std::uint32_t> sort_and_map(Items& items, const Key& key) {
    // Most comparisons end at the beginnings, which spares the cache the items.
    std::vector<std::pair<Beginning, std::uint32_t>> sorted;
    sorted.reserve(items.size());
    for (const auto& item : items) {
        sorted.emplace_back(beginning_of(item), sorted.size());
    }
    std::ranges::sort(sorted, [&](const auto& a, const auto& b) {
        return a.first != b.first ? a.first < b.first : key(items[a.second]) < key(items[b.second]);
    });
    std::vector<std::uint32_t> places(items.size());
    for (std::uint32_t place = 0; place < sorted.size(); ++place) {
        places[sorted[place].second] = place;
    }
    std::vector<std::uint32_t> order = places;
    for (std::uint32_t id = 0; id < order.size(); ++id) {
        while (order[id] != id) {
            std::swap(items[id], items[order[id]]);
            std::swap(order[id], order[order[id]]);
        }
    }
    return places;
}

constexpr auto order_of = [](const Name& name) { return std::tie(name.text, name.category); };

bool counts_up(const std::vector<std::uint32_t>& ids) {
    return std::ranges::all_of(ids, [&](const std::uint32_t& id) { return id == &id - ids.data(); });
}

}  // namespace

bool IdMap::is_identity() const { return counts_up(names) && counts_up(communicators); }

void IdMap::follow_with(const IdMap& next) {
    for (NameId& id : names) {
        id = next.names[id];
    }
    for (CommunicatorId& id : communicators) {
        id = next.communicators[id];
    }
}

void IdMap::apply(Slice& slice) const {
    const NameId* const ids = names.data();
    for (Event& event : slice.events) {
        event.name = ids[event.name];
    }
    for (Detail& detail : slice.details) {
        detail.communicator = communicators[detail.communicator];
    }
}

NameId& Unifier::place_of(const Name& name) {
    for (std::size_t at = std::hash<std::string>()(name.text) + std::hash<std::string>()(name.category);; ++at) {
        NameId& place = name_places_[at & (name_places_.size() - 1)];
        if (place == 0 || (names_[place - 1].text == name.text && names_[place - 1].category == name.category)) {
            return place;
        }
    }
}

NameId Unifier::add_name(Name name) {
    if (2 * names_.size() >= name_places_.size()) {
        name_places_.assign(std::bit_ceil(4 * names_.size()), 0);
        for (NameId id = 0; const Name& known : names_) {
            place_of(known) = ++id;
        }
    }
    NameId& place = place_of(name);
    if (place == 0) {
        count(name);
        names_.push_back(std::move(name));
        place = static_cast<NameId>(names_.size());
    } else if (place > 1) {
        choose(names_[place - 1].colour, std::move(name.colour));
        choose(names_[place - 1].layout, std::move(name.layout));
    }
    return place - 1;
}

// A merged file's names are taken as they are, which spares two copies of them.
std::vector<NameId> Unifier::add_names(std::vector<Name> names) {
    std::vector<NameId> ids(names.size());
    if (names_.size() == 1 && all_.names.size() == 1 && !names.empty() && names.front() == Name() &&
        std::ranges::adjacent_find(names, std::greater_equal(), order_of) == names.end()) {
        std::ranges::for_each(std::span(names).subspan(1), [this](const Name& name) { count(name); });
        all_.names = std::move(names);
        std::iota(ids.begin(), ids.end(), 0U);
        return ids;
    }
    if (all_.names.size() > 1) {
        std::vector<Name> first = std::exchange(all_.names, std::vector<Name>(1));
        std::move(first.begin() + 1, first.end(), std::back_inserter(names_));
        name_places_.clear();
    }
    std::ranges::transform(names, ids.begin(), [this](Name& name) { return add_name(std::move(name)); });
    return ids;
}

std::vector<NameId> Unifier::finish_names() {
    if (names_.size() == 1) {
        std::vector<NameId> ids(all_.names.size());
        std::iota(ids.begin(), ids.end(), 0U);
        return ids;
    }
    name_places_ = std::vector<NameId>();
    std::vector<NameId> ids = sort_and_map(names_, order_of);
    all_.names.assign(std::move_iterator(names_.begin()), std::move_iterator(names_.end()));
    names_.clear();
    return ids;
}

CommunicatorId Unifier::add_communicator(Communicator communicator) {
    const auto [entry, added] =
        communicator_ids_.try_emplace(communicator.key, static_cast<CommunicatorId>(all_.communicators.size()));
    if (added) {
        count(communicator);
        all_.communicators.push_back(std::move(communicator));
    } else if (entry->second != 0) {
        Communicator& kept = all_.communicators[entry->second];
        choose(kept.name, std::move(communicator.name));
        choose(kept.members, std::move(communicator.members));
        choose(kept.remote, std::move(communicator.remote));
    }
    return entry->second;
}

void Unifier::add_attributes(ByteView attributes) {
    for (AttributeReader reader(attributes); reader.next();) {
        if (const auto* runs = std::get_if<std::string_view>(&reader.value()); runs && reader.key() == run_key) {
            runs_ = join_runs(runs_, *runs);
            continue;
        }
        std::string& kept = attributes_[std::string(reader.key())];
        std::string offered(as_text(Attributes().add(reader.key(), reader.value()).bytes()));
        if (!kept.empty() && kept != offered) {
            disputed_attributes_.emplace(reader.key());
        }
        choose(kept, std::move(offered));
    }
}

void Unifier::add_corrections(const std::vector<Correction>& corrections) {
    // The pieces of a trace that was cut up all carry its record; only repeats within one input are real.
    std::map<Correction, std::size_t> own;
    for (const Correction& correction : corrections) {
        std::size_t& known = correction_counts_[correction];
        if (++own[correction] > known) {
            ++known;
            all_.corrections.push_back(correction);
        }
    }
}

IdMap Unifier::add(Definitions definitions) {
    IdMap map{.names = add_names(std::move(definitions.names))};
    for (Communicator& communicator : definitions.communicators) {
        map.communicators.push_back(add_communicator(std::move(communicator)));
    }
    for (LocationInfo& info : definitions.locations) {
        LocationInfo& kept =
            locations_.try_emplace(locations_.end(), info.location, LocationInfo{.location = info.location})->second;
        choose(kept.name, std::move(info.name));
        choose(kept.host, std::move(info.host));
    }
    add_corrections(definitions.corrections);
    add_attributes(definitions.attributes);
    all_.job_size = std::max(all_.job_size, definitions.job_size);
    return map;
}

IdMap Unifier::finish(Definitions& result) {
    IdMap map{.names = finish_names(),
              .communicators = sort_and_map(all_.communicators, [](const Communicator& c) { return std::tie(c.key); })};
    for (auto& [location, info] : locations_) {
        all_.locations.push_back(std::move(info));
    }
    if (!runs_.empty()) {
        attributes_[std::string(run_key)] = as_text(Attributes().add(run_key, std::string_view(runs_)).bytes());
    }
    for (const auto& [key, bytes] : attributes_) {
        all_.attributes.append(as_bytes(bytes));
    }
    std::ranges::sort(all_.corrections);
    result = std::move(all_);
    return map;
}

}  // namespace muster::trace
