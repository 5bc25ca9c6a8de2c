#pragma once

#include <muster/trace/event.hpp>
#include <muster/trace/name_quota.hpp>
#include <muster/trace/slice.hpp>

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

namespace muster::trace {

/// Turns the ids of one input into those of the merged trace.
struct MUSTER_INTERNAL IdMap {
    std::vector<NameId> names;
    std::vector<CommunicatorId> communicators;

    [[nodiscard]] bool is_identity() const;
    /// Goes on from this map's results through `next`.
    void follow_with(const IdMap& next);
    void apply(Slice& slice) const;
    bool operator==(const IdMap&) const = default;
};

/// Makes one set of definitions of many. The result does not depend on the order in which they come: names are
/// sorted, and where two inputs describe one thing differently, the fuller or else the lesser description wins.
class MUSTER_INTERNAL Unifier {
public:
    /// It counts what it keeps against `quota`, if there is one.
    explicit Unifier(NameQuota* quota = nullptr) : quota_(quota) {}

    /// The map holds once it has been followed with the one from `finish`.
    [[nodiscard]] IdMap add(Definitions definitions);
    [[nodiscard]] IdMap finish(Definitions& result);
    /// The trace's attributes that had several values, of which one is kept.
    [[nodiscard]] const std::set<std::string>& disputed_attributes() const { return disputed_attributes_; }

private:
    [[nodiscard]] NameId& place_of(const Name& name);
    NameId add_name(Name name);
    [[nodiscard]] std::vector<NameId> add_names(std::vector<Name> names);
    [[nodiscard]] std::vector<NameId> finish_names();
    CommunicatorId add_communicator(Communicator communicator);
    void add_attributes(ByteView attributes);
    void add_corrections(const std::vector<Correction>& corrections);

    template <class Definition>
    void count(const Definition& definition) {
        if (quota_ != nullptr) {
            quota_->add(definition);
        }
    }

    NameQuota* quota_;
    /// Until `finish` it has names only while those of the first input, which were in order, are all that there are.
    Definitions all_;
    /// There may be millions, so each is here once, and they never move all at a time.
    std::deque<Name> names_{Name()};
    /// Their ids plus 1 by their hashes, in the next free place. 0 is free.
    std::vector<NameId> name_places_;
    std::unordered_map<std::string, CommunicatorId> communicator_ids_{{"", 0}};
    std::map<Location, LocationInfo> locations_;
    std::map<std::string, std::string> attributes_;
    std::set<std::string> disputed_attributes_;
    /// The ids of all runs are kept.
    std::string runs_;
    std::map<Correction, std::size_t> correction_counts_;
};

}  // namespace muster::trace
