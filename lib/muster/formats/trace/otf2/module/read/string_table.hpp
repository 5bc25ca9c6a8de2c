#pragma once

#include <muster/base/memory/store.hpp>
#include <muster/formats/trace/definition_quota.hpp>

#include <optional>
#include <unordered_map>

namespace muster::formats::otf2 {

/// An archive's strings. Each text that an event has as an attribute is one, so they may outgrow the budget.
class StringTable {
public:
    StringTable(const Context& context, std::shared_ptr<DefinitionQuota> quota)
        : share_(std::move(quota)), claim_(context), stored_texts_(context), stored_bounds_(context) {}

    /// An id that comes again gets the later text.
    void add(std::uint32_t id, std::string_view text);
    /// Empty if there is none. Safe on several threads at once.
    [[nodiscard]] std::string find(std::uint32_t id) const;
    /// The calls of `add`.
    [[nodiscard]] std::uint64_t size() const { return stored_slots_ + bounds_.size(); }
    [[nodiscard]] bool contains(std::uint32_t id) const { return slot_of(id).has_value(); }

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

}  // namespace muster::formats::otf2
