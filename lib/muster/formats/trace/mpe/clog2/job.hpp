#pragma once

#include <muster/formats/trace/mpe/clog2/cargo.hpp>
#include <muster/formats/trace/mpe/clog2/survey.hpp>
#include <muster/trace/source.hpp>

#include <set>
#include <unordered_map>

namespace muster::formats::clog2 {

/// From a rank in a communicator to its world rank.
using Members = std::map<std::int32_t, trace::Rank>;

/// How to turn one file's records into events. Its ids are those of the file's `trace::Part`.
struct Dictionary {
    struct Event {
        RankAndEvent use;
        trace::Kind kind;
        trace::Operation operation;
        trace::NameId name;
        std::shared_ptr<const CargoLayout> layout;
    };
    struct Communicator {
        trace::CommunicatorId id = 0;
        /// The group in which a peer's rank counts. Null for the world.
        std::shared_ptr<const Members> peers;
    };

    /// For the tables below.
    DefinitionShare share;
    /// Ascending by use.
    std::vector<Event> events;
    /// By id: what holds on the ranks that `events` does not list. Each of thousands may use all.
    std::unordered_map<std::int32_t, Event> common_events;
    trace::NameId source_location = 0;
    /// By a message's own id and its peer's, which differ only across an intercommunicator in a merged file.
    std::map<std::pair<std::int32_t, std::int32_t>, Communicator> communicators;
    /// By the id on which a state was logged. MPE's merger puts an intercommunicator's local group in its place.
    std::map<std::int32_t, std::string> communicator_keys;
};

/// What the files of a job know together.
class Job {
public:
    /// `pool` must outlive it.
    Job(const DefinitionPool& pool, std::shared_ptr<DefinitionQuota> quota) : pool_(&pool), quota_(std::move(quota)) {}

    /// Takes the definitions and communicators of each file, before any is resolved.
    void learn(const FileSurvey& survey);
    /// The same for what another process has learnt, as `knowledge` gives it.
    void learn(ByteView knowledge);
    [[nodiscard]] Bytes knowledge() const;
    /// Fills in the definitions and the summary of `part`.
    [[nodiscard]] Dictionary resolve(const FileSurvey& survey, trace::Part& part);

private:
    struct Group {
        std::string key;
        std::shared_ptr<Members> members = std::make_shared<Members>();
    };
    void learn_type(std::int32_t event, trace::Rank rank, const EventType& type);
    [[nodiscard]] EventType type_of(const FileSurvey& survey, RankAndEvent use, std::uint64_t count) const;
    [[nodiscard]] std::optional<EventType> own_type(const FileSurvey& survey, RankAndEvent use) const;
    void resolve_events(const FileSurvey& survey, trace::Part& part, Dictionary& dictionary);
    void resolve_communicators(const FileSurvey& survey, trace::Definitions& definitions, Dictionary& dictionary);
    trace::CommunicatorId define(trace::Definitions& definitions, std::string key, const Group& group,
                                 const Group* other);

    const DefinitionPool* pool_;
    std::shared_ptr<DefinitionQuota> quota_;
    /// The lowest rank's definition of each id, and that rank.
    std::map<std::int32_t, std::pair<trace::Rank, EventType>> types_;
    std::set<std::int32_t> used_;
    bool finished_ = true;
    std::map<Gid, Group> groups_;
    std::set<std::string> described_;
    std::map<std::string, std::shared_ptr<const CargoLayout>> layouts_;
};

}  // namespace muster::formats::clog2
