#pragma once

#include <muster/base/memory/store.hpp>
#include <muster/formats/trace/definition_quota.hpp>

#include <optional>
#include <unordered_map>

namespace muster::formats::otf2 {

/// An archive's strings. Each text that an event has as an attribute is one, so they may outgrow the budget.
class StringTable {
public:
    class Cache;

    StringTable(const Context& context, std::shared_ptr<DefinitionQuota> quota)
        : share_(std::move(quota)), claim_(context), stored_texts_(context), stored_bounds_(context) {}

    /// An id that comes again gets the later text.
    void add(std::uint32_t id, std::string_view text);
    /// Empty if there is none. Safe on several threads at once.
    [[nodiscard]] std::string find(std::uint32_t id) const;

private:
    /// Ids that follow one another, as their slots do. A slot is a string's place in the order of `add`.
    struct Stretch {
        std::uint32_t first_id;
        std::uint32_t count;
        std::uint64_t first_slot;
    };
    struct Bounds {
        std::uint64_t begin;
        std::uint64_t end;
    };

    [[nodiscard]] std::optional<std::uint64_t> slot_of(std::uint32_t id) const;
    [[nodiscard]] std::string text_in(std::uint64_t slot) const;

    /// Ascending.
    std::vector<Stretch> stretches_;
    /// The slots of ids that came after a higher one.
    std::unordered_map<std::uint32_t, std::uint64_t> stragglers_;
    /// For those two.
    DefinitionShare share_;

    /// The latest slots, which in most archives are all.
    Claim claim_;
    Bytes texts_;
    Buffer<Bounds> bounds_;

    Store stored_texts_;
    Store stored_bounds_;
    std::uint64_t stored_slots_ = 0;
    std::uint64_t stored_bytes_ = 0;
};

/// One thread's way into a table that is complete. A location's events mostly ask for strings that follow one another,
/// so those that have spilled are read many at a time.
class StringTable::Cache {
public:
    explicit Cache(const StringTable& table) : table_(&table) {}

    /// Empty if there is none. It lasts until the next call.
    [[nodiscard]] std::string_view find(std::uint32_t id);

private:
    struct Page {
        std::uint64_t first_slot = UINT64_MAX;
        Buffer<Bounds> bounds;
        /// Empty if they are too long to be worth reading together.
        Bytes texts;
    };
    void load(Page& page, std::uint64_t first_slot) const;

    const StringTable* table_;
    std::array<Page, 16> pages_;
    std::string alone_;
};

}  // namespace muster::formats::otf2
