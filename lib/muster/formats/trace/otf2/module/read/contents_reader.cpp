#include <muster/formats/trace/otf2/module/read/contents_reader.hpp>

#include <muster/base/bytes.hpp>
#include <muster/container/checksum.hpp>

#include <algorithm>

namespace muster::formats::otf2 {
namespace {

// Puts each definition behind those that it refers to, and turns its references into places.
class Arranger {
public:
    Arranger(std::vector<Definition> given, Globals& globals)
        : given_(std::move(given)), globals_(globals), places_(given_.size(), unseen) {
        std::ranges::stable_sort(given_, {}, [](const Definition& definition) {
            return std::tuple(definition.kind, !definition.is_world(),
                              definition.own_space() == Space::plain ? 0 : definition.values[slot::id]);
        });
        index();
    }

    ReadContents run() {
        result_.contents = {.anchor = globals_.anchor, .clock = globals_.clock};
        for (std::size_t at = 0; at < given_.size(); ++at) {
            place(at, 0);
        }
        for (auto& [space, by_id] : result_.places) {
            for (auto& [id, at] : by_id) {
                at = static_cast<std::uint32_t>(places_[at]);
            }
        }
        return std::move(result_);
    }

private:
    static constexpr std::uint64_t unseen = undefined - 1;
    // Most come in order, and need no depth at all.
    static constexpr unsigned deepest = 1000;

    void displace(std::uint32_t& holder, std::uint32_t at) {
        if (holder != at) {
            result_.faults += given_[holder].values == given_[at].values ? 0 : 1;
            places_[std::exchange(holder, at)] = undefined;
        }
    }

    // EZTrace lets its world share an id with another group.
    void index() {
        std::map<std::uint64_t, std::uint32_t> worlds;
        for (std::uint32_t at = 0; const Definition& definition : given_) {
            if (definition.is_world()) {
                displace(worlds.emplace(definition.values[slot::group_paradigm], at).first->second, at);
            } else if (const Space space = definition.own_space(); space != Space::plain) {
                displace(result_.places[space].emplace(definition.values[slot::id], at).first->second, at);
            }
            ++at;
        }
        for (const auto& [paradigm, at] : worlds) {
            result_.places[Space::group].emplace(given_[at].values[slot::id], at);
        }
    }

    std::uint64_t string(std::uint64_t id) {
        if (!globals_.strings->contains(static_cast<OTF2_StringRef>(id))) {
            return undefined;
        }
        std::vector<std::string>& strings = result_.contents.strings;
        std::string text = globals_.text(static_cast<OTF2_StringRef>(id));
        const auto [known, is_new] = strings_.emplace(container::checksum(as_bytes(text)), strings.size());
        if (is_new) {
            globals_.share.add(Contents::bytes_of(text));
            strings.push_back(std::move(text));
        }
        return known->second;
    }

    std::uint64_t follow(Space space, std::uint64_t id, unsigned depth) {
        const std::uint32_t* at = space == Space::string ? nullptr : find_in(result_.places[space], id);
        const std::uint64_t found = space == Space::string             ? string(id)
                                    : at != nullptr && depth < deepest ? place(*at, depth + 1)
                                                                       : undefined;
        const bool is_none = id == undefined || id == (space == Space::io_paradigm ? UINT8_MAX : UINT32_MAX);
        result_.faults += found == undefined && !is_none ? 1 : 0;
        return found;
    }

    std::uint64_t place(std::size_t at, unsigned depth) {
        if (places_[at] == unseen) {
            // So it stays for a reference that leads in a circle.
            places_[at] = undefined;
            Definition& definition = given_[at];
            for (std::size_t value = 0; value < definition.values.size(); ++value) {
                if (const Space space = definition.space_of(value); space != Space::plain) {
                    definition.values[value] = follow(space, definition.values[value], depth);
                }
            }
            places_[at] = result_.contents.definitions.size();
            result_.contents.definitions.push_back(std::move(definition));
        }
        return places_[at];
    }

    std::vector<Definition> given_;
    Globals& globals_;
    /// Of each that is given.
    std::vector<std::uint64_t> places_;
    /// By their checksums.
    std::unordered_map<std::uint64_t, std::uint64_t> strings_;
    ReadContents result_;
};

}  // namespace

ReadContents read_contents(const std::string& stem, Globals& globals) {
    std::vector<Definition> given;
    TakeDefinition take = [&](Definition definition) {
        // Another program has rewritten one of our archives, and these no longer describe it.
        if (definition.kind != Defined::node_property ||
            !globals.text(static_cast<OTF2_StringRef>(definition.values[slot::name])).starts_with("muster:")) {
            globals.share.add(Contents::bytes_of(definition.values.size()));
            given.push_back(std::move(definition));
        }
    };
    const Owned<OTF2_GlobalDefReaderCallbacks, OTF2_GlobalDefReaderCallbacks_Delete> callbacks(
        OTF2_GlobalDefReaderCallbacks_New());
    listen_for_definitions(callbacks.get());
    read_definitions(open_reader(stem).get(), stem + ".def", callbacks.get(), &take);
    return Arranger(std::move(given), globals).run();
}

}  // namespace muster::formats::otf2
