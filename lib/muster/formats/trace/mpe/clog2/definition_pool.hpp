#pragma once

#include <muster/formats/trace/definition_quota.hpp>
#include <muster/trace/event.hpp>

#include <bit>
#include <map>
#include <set>

namespace muster::formats::clog2 {

/// Identifies a communicator across processes.
struct Gid {
    /// With a clock of 0 or 1, this number says that muster wrote the GID, and that `host` is the communicator's key.
    static constexpr std::int32_t key_mark = 0x6D747221;

    std::int32_t random = 0;
    std::uint64_t clock_bits = 0;
    std::string host;
    auto operator<=>(const Gid&) const = default;

    [[nodiscard]] bool holds_key() const {
        return random == key_mark && (clock_bits == 0 || std::bit_cast<double>(clock_bits) == 1) && !host.empty();
    }
};

/// What an event id stands for.
struct EventType {
    trace::Kind kind = trace::Kind::instant;
    /// Shared, since a state has two ids, and a job knows what its files do.
    std::shared_ptr<const trace::Name> name;

    [[nodiscard]] static EventType of(trace::Kind kind, trace::Name name) {
        return {kind, std::make_shared<const trace::Name>(std::move(name))};
    }
    bool operator==(const EventType& other) const { return kind == other.kind && *name == *other.name; }
};

/// Keeps each name and each GID of a job once, where every rank may repeat them. Safe on several threads at once.
class DefinitionPool {
public:
    explicit DefinitionPool(std::shared_ptr<DefinitionQuota> quota) : share_(std::move(quota)) {}

    /// Stands for an `EventType`. Equal types have equal handles, and none is 0.
    using Handle = std::uint64_t;

    [[nodiscard]] Handle keep(trace::Kind kind, const trace::Name& name);
    [[nodiscard]] EventType type_of(Handle handle) const;
    /// It lasts as long as the pool.
    [[nodiscard]] const Gid* keep(const Gid& gid);

private:
    struct ByFields {
        bool operator()(const trace::Name* a, const trace::Name* b) const {
            return std::tie(a->text, a->colour, a->layout) < std::tie(b->text, b->colour, b->layout);
        }
    };

    mutable std::mutex mutex_;
    DefinitionShare share_;
    std::vector<std::shared_ptr<const trace::Name>> names_;
    /// Places in `names_`.
    std::map<const trace::Name*, std::uint64_t, ByFields> places_;
    std::set<Gid> gids_;
};

}  // namespace muster::formats::clog2
