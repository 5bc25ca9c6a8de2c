#pragma once

#include <muster/formats/trace/otf2/module/read/globals.hpp>
#include <muster/trace/event.hpp>

#include <mutex>

namespace muster::formats::otf2 {

/// What an archive's ids and ticks mean in a trace. Safe on several threads at once.
class Job {
public:
    struct Place {
        OTF2_LocationRef id;
        trace::Location location;
        std::uint64_t declared_events;
    };

    /// A communicator as one rank sees it.
    struct View {
        trace::CommunicatorId id = 0;
        /// What its peers and roots count in. Null if they mean the rank itself.
        const std::vector<trace::Rank>* peers = nullptr;
    };

    /// Throws `Malformed`.
    Job(const Context& context, Globals globals);

    [[nodiscard]] const Context& context() const { return *context_; }
    [[nodiscard]] const Globals& globals() const { return globals_; }
    /// Whether the sink wrote it. Then ids are the trace's own, and marks count.
    [[nodiscard]] bool is_own() const { return is_own_; }
    /// In the order of their locations.
    [[nodiscard]] const std::vector<Place>& places() const { return places_; }

    /// Throws `Malformed` if it is out of range.
    [[nodiscard]] trace::Time time_of(OTF2_TimeStamp tick) const {
        return is_own_ ? wrapping_add(static_cast<trace::Time>(tick - globals_.global_offset), origin_) : scaled(tick);
    }
    /// Throws `Malformed` if there is no such region.
    [[nodiscard]] trace::NameId region(OTF2_RegionRef id) const {
        return id < dense_regions_ ? id + first_region_ : sparse_region(id);
    }
    /// Unlike `Globals::attributes`, no two of another program's have the same.
    [[nodiscard]] std::string_view attribute_key(OTF2_AttributeRef id) const;
    [[nodiscard]] std::string communicator_key(OTF2_CommRef id) const;

    /// These three take a lock. A name that is only ever asked for without `is_used` is not defined in the end.
    [[nodiscard]] trace::NameId name(std::string_view text, std::string_view category, bool is_used = true);
    [[nodiscard]] View view(OTF2_CommRef id, trace::Rank rank);
    [[nodiscard]] std::string key_of(trace::CommunicatorId id);

    /// The last call.
    [[nodiscard]] trace::Definitions take_definitions();

private:
    bool adopt_own_definitions();
    void place_own_locations();
    void place_locations();
    void name_regions();
    void describe_trace();
    void find_world();
    [[nodiscard]] trace::Time scaled(OTF2_TimeStamp tick) const;
    [[nodiscard]] trace::NameId sparse_region(OTF2_RegionRef id) const;
    [[nodiscard]] const std::vector<trace::Rank>& world_of(OTF2_Paradigm paradigm);
    [[nodiscard]] const std::vector<trace::Rank>& members_of(OTF2_GroupRef group);
    [[nodiscard]] trace::CommunicatorId define_communicator(OTF2_CommRef id, std::optional<trace::Rank> only_member);

    const Context* context_;
    Globals globals_;
    trace::Definitions definitions_;
    bool is_own_ = false;
    trace::Time origin_ = 0;
    std::vector<Place> places_;
    std::unordered_map<OTF2_LocationRef, trace::Rank> ranks_;
    std::uint32_t dense_regions_ = 0;
    trace::NameId first_region_ = 0;
    std::unordered_map<OTF2_RegionRef, trace::NameId> sparse_regions_;
    std::unordered_map<OTF2_AttributeRef, std::string> attribute_keys_;
    std::optional<OTF2_CommRef> world_;

    std::mutex mutex_;
    std::map<std::pair<std::string, std::string>, trace::NameId> added_names_;
    std::set<trace::NameId> unused_names_;
    std::map<std::string, trace::CommunicatorId> communicators_;
    std::map<OTF2_Paradigm, std::vector<trace::Rank>> worlds_;
    std::map<OTF2_GroupRef, std::vector<trace::Rank>> members_;
    const std::vector<trace::Rank> nobody_;
};

}  // namespace muster::formats::otf2
