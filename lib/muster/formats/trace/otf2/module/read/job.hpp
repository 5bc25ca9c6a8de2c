#pragma once

#include <muster/base/account.hpp>
#include <muster/formats/trace/otf2/module/original/originals.hpp>
#include <muster/formats/trace/otf2/module/read/contents_reader.hpp>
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

    /// A definition of another program's archive: this one, or one that this is a copy of.
    struct Known {
        const Original& original;
        std::uint32_t place;
    };

    /// Throws `Malformed`.
    Job(const Context& context, const std::shared_ptr<DefinitionQuota>& quota, const std::string& stem);

    [[nodiscard]] const Context& context() const { return *context_; }
    [[nodiscard]] const std::shared_ptr<DefinitionQuota>& quota() const { return quota_; }
    [[nodiscard]] const Globals& globals() const { return globals_; }
    /// Whether the sink wrote it. Then the first strings are the trace's names, and marks count.
    [[nodiscard]] bool is_own() const { return is_own_; }
    /// In the order of their locations.
    [[nodiscard]] const std::vector<Place>& places() const { return places_; }

    /// Throws `Malformed` if it is out of range.
    [[nodiscard]] trace::Time time_of(OTF2_TimeStamp tick) const {
        return is_own_ ? wrapping_add(static_cast<trace::Time>(tick - globals_.clock.global_offset), origin_)
                       : scaled(tick);
    }
    /// Throws `Malformed` if there is no such region.
    [[nodiscard]] trace::NameId region(OTF2_RegionRef id) const {
        return id < dense_regions_.size() ? dense_regions_[id] : sparse_region(id);
    }
    /// Whether the region's name stands for another.
    [[nodiscard]] bool is_rival(OTF2_RegionRef id) const { return !rivals_.empty() && rivals_.contains(id); }
    /// In our own archives. They throw `Malformed` if there is none.
    [[nodiscard]] trace::NameId own_name(OTF2_StringRef id) const;
    [[nodiscard]] trace::CommunicatorId own_communicator(std::uint64_t id) const;

    [[nodiscard]] std::optional<Known> known(Space space, std::uint64_t id) const;
    /// What a reference stands for, in words; its number if it is not defined.
    [[nodiscard]] std::string label(Space space, std::uint64_t id) const;
    /// Unlike `Globals::attributes`, no two of another program's have the same.
    [[nodiscard]] std::string_view attribute_key(OTF2_AttributeRef id) const;

    /// These three take a lock. A name that is only ever asked for without `is_used` is not defined in the end.
    [[nodiscard]] trace::NameId name(std::string_view text, std::string_view category, bool is_used = true);
    [[nodiscard]] View view(OTF2_CommRef id, trace::Rank rank);
    [[nodiscard]] std::string key_of(trace::CommunicatorId id);

    /// The last call. It enters what the definitions lack of the archive's. `extent` is that of all events.
    [[nodiscard]] trace::Definitions take_definitions(const trace::Extent& extent, Account& account);

private:
    bool adopt_own_definitions();
    void place_own_locations();
    void place_locations();
    void name_regions();
    void describe_trace();
    void find_world();
    void read_original(const std::string& stem);
    [[nodiscard]] bool has_additions() const;
    [[nodiscard]] std::string communicator_key(OTF2_CommRef id) const;
    [[nodiscard]] trace::Time scaled(OTF2_TimeStamp tick) const;
    [[nodiscard]] trace::NameId sparse_region(OTF2_RegionRef id) const;
    [[nodiscard]] const std::vector<trace::Rank>& world_of(OTF2_Paradigm paradigm);
    [[nodiscard]] const std::vector<trace::Rank>& members_of(OTF2_GroupRef group);
    [[nodiscard]] trace::CommunicatorId define_communicator(OTF2_CommRef id, std::optional<trace::Rank> only_member);

    const Context* context_;
    std::shared_ptr<DefinitionQuota> quota_;
    Globals globals_;
    trace::Definitions definitions_;
    bool is_own_ = false;
    trace::Time origin_ = 0;
    std::vector<Place> places_;
    std::unordered_map<OTF2_LocationRef, trace::Rank> ranks_;
    std::vector<trace::NameId> dense_regions_;
    std::set<OTF2_RegionRef> rivals_;
    std::unordered_map<OTF2_RegionRef, trace::NameId> sparse_regions_;
    std::unordered_map<OTF2_AttributeRef, std::string> attribute_keys_;
    std::optional<OTF2_CommRef> world_;
    /// Of our own archive.
    std::optional<Originals> originals_;
    std::size_t own_names_ = 0;
    std::optional<std::uint64_t> written_count_;
    /// Of another program's.
    std::optional<Original> original_;
    decltype(ReadContents::places) original_places_;
    std::uint64_t faulty_definitions_ = 0;

    std::mutex mutex_;
    std::map<std::pair<std::string, std::string>, trace::NameId> added_names_;
    std::set<trace::NameId> unused_names_;
    std::map<std::string, trace::CommunicatorId> communicators_;
    std::map<OTF2_Paradigm, std::vector<trace::Rank>> worlds_;
    std::map<OTF2_GroupRef, std::vector<trace::Rank>> members_;
    bool has_thread_peers_ = false;
    const std::vector<trace::Rank> nobody_;
};

}  // namespace muster::formats::otf2
