#pragma once

// ALOG and old CLOG are the same log in two spellings: numbered events, each with an integer and a text, whose
// definitions may come anywhere.

#include <muster/formats/trace/mpe/id_table.hpp>
#include <muster/formats/trace/survey.hpp>
#include <muster/trace/attributes.hpp>
#include <muster/trace/matching/series.hpp>

#include <map>
#include <unordered_map>
#include <unordered_set>

namespace muster::formats::mpe {

constexpr std::int32_t send_event = -101;
constexpr std::int32_t recv_event = -102;

struct Entry {
    trace::Time time = 0;
    trace::Rank rank = 0;
    std::int32_t id = 0;
    /// Unless it is a communication, the id's definition decides.
    trace::Kind kind = trace::Kind::instant;
    std::int64_t task = 0;
    std::int64_t data = 0;
    std::string_view text;
    /// As they were logged: any negative value is unknown.
    std::int64_t peer = trace::unknown;
    std::int64_t tag = trace::unknown;
    std::int64_t bytes = trace::unknown;
};

/// Removes a decimal integer, and the blanks before it, from the front of `text`. Nothing if there is none.
[[nodiscard]] std::optional<std::int64_t> take_integer(std::string_view& text);

/// If its id is a message's, moves the peer out of its data, and the tag and size out of its text. Throws `Malformed`.
void decode_message(Entry& entry);

struct EventTable {
    /// By the ids of the start and the end.
    std::map<std::pair<std::int32_t, std::int32_t>, trace::Name> states;
    std::map<std::int32_t, std::string> points;

    [[nodiscard]] std::size_t size() const { return states.size() + points.size(); }
};

/// What an id stands for: usually one event, but it may end one state and start the next.
using Meaning = std::vector<std::pair<trace::Kind, trace::NameId>>;
using Meanings = std::unordered_map<std::int32_t, Meaning>;

/// Makes events of the entries of a log, which it is given in file order.
class EventMaker {
public:
    /// `operations` has that of each name, for collectives.
    EventMaker(const Context& context, const std::string& file, const Meanings& meanings,
               std::span<const trace::Operation> operations)
        : file_(&file), meanings_(&meanings), operations_(operations), counters_(context) {}

    void add(trace::Slice& slice, const Entry& entry);

private:
    struct Track {
        trace::Time last = trace::earliest_time;
    };
    [[nodiscard]] const Meaning& meaning_of(std::int32_t id) const;

    const std::string* file_;
    const Meanings* meanings_;
    std::span<const trace::Operation> operations_;
    trace::SeriesCounters counters_;
    std::unordered_map<trace::Rank, Track> tracks_;
    trace::Attributes attributes_;
};

/// Adds the next few entries of a file to the slice. False if there were none left.
using ReadEntries = std::function<bool(EventMaker& maker, trace::Slice& slice)>;

/// What a first pass over the entries finds.
class Census {
public:
    explicit Census(const TraceSurvey& survey) : share_(survey.definition_quota) {}

    void count(const Entry& entry);
    /// Counts a record of `bytes` toward the limit on definitions, if it has added to the `definitions` so far.
    void count_definition(std::size_t definitions, std::size_t bytes);
    [[nodiscard]] bool uses(std::int32_t id) const { return ids_.contains(id); }

    /// `read` must give the entries that were counted. It is copied for each pass.
    /// The caller closes the part's account.
    [[nodiscard]] trace::Part part(const TraceSurvey& survey, const std::string& file, const EventTable& table,
                                   ReadEntries read) const;

private:
    struct Track {
        /// Its count leaves out those of `uses`.
        trace::Extent extent;
        std::uint64_t held = 0;
        IdTable uses;
    };
    void summarise(const Meanings& meanings, trace::Part& part) const;

    std::unordered_map<trace::Rank, Track> tracks_;
    std::unordered_set<std::int32_t> ids_;
    std::array<std::uint64_t, trace::kind_names.size()> kinds_{};
    Account account_;
    std::size_t definitions_ = 0;
    DefinitionShare share_;
};

}  // namespace muster::formats::mpe
