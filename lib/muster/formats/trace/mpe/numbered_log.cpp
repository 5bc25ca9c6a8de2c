#include <muster/formats/trace/mpe/numbered_log.hpp>

#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/altered_values.hpp>
#include <muster/formats/trace/mpe/fields.hpp>
#include <muster/trace/merge/sorter.hpp>

#include <charconv>

namespace muster::formats::mpe {
namespace {

using trace::Kind;

constexpr std::uint64_t meaning_bytes = 88;
// An entry of a table, and the part's name that is made of it.
constexpr std::uint64_t definition_bytes = 320;

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Ranks are interleaved, and only each rank's own order can be relied on.
class NumberedSource : public trace::Source {
public:
    NumberedSource(const TraceSurvey& survey, const trace::Part& part, Meanings meanings, ReadEntries read)
        : context_(&survey.context),
          spill_(survey.spill),
          file_(part.name),
          meanings_(std::move(meanings)),
          share_(survey.definition_quota),
          read_(std::move(read)) {
        share_.hold(meanings_.size() * meaning_bytes);
        for (const trace::Name& name : part.definitions.names) {
            operations_.push_back(trace::operation_of(name.text));
        }
    }

    std::vector<trace::Lane> lanes(const trace::Window& window) override {
        if (!sorter_) {
            EventMaker maker(*context_, file_, meanings_, operations_);
            trace::Sorter sorter(*context_, spill_);
            sorter.read([&maker, read = read_](trace::Slice& slice, std::size_t bytes) {
                while (read(maker, slice)) {
                    if (slice.size_in_bytes() >= bytes) {
                        return true;
                    }
                }
                return false;
            });
            sorter_ = std::move(sorter);
        }
        return sorter_->lanes(window);
    }

private:
    const Context* context_;
    std::shared_ptr<trace::Spill> spill_;
    std::string file_;
    std::vector<trace::Operation> operations_;
    Meanings meanings_;
    DefinitionShare share_;
    ReadEntries read_;
    std::optional<trace::Sorter> sorter_;
};

Meanings resolve(const EventTable& table, const std::unordered_set<std::int32_t>& used,
                 std::vector<trace::Name>& names) {
    Meanings meanings;
    names.reserve(names.size() + table.states.size() + table.points.size());
    const auto define = [&](trace::Name name, std::int32_t id) {
        name.text = name.text.empty() ? fmt::format("event {}", id) : name.text;
        names.push_back(std::move(name));
        return static_cast<trace::NameId>(names.size() - 1);
    };
    for (const auto& [ids, name] : table.states) {
        const trace::NameId state = define(name, ids.first);
        meanings[ids.first].emplace_back(Kind::enter, state);
        Meaning& end = meanings[ids.second];
        end.emplace(end.begin(), Kind::leave, state);
    }
    for (const auto& [id, text] : table.points) {
        if (!meanings.contains(id)) {
            meanings[id] = {{Kind::instant, define({.text = text}, id)}};
        }
    }
    for (const std::int32_t id : used) {
        if (!meanings.contains(id)) {
            meanings[id] = {{Kind::instant, define({}, id)}};
        }
    }
    // Each of thousands of files may define far more than it uses.
    std::erase_if(meanings, [&](const auto& entry) { return !used.contains(entry.first); });
    meanings.rehash(0);
    return meanings;
}

}  // namespace

std::optional<std::int64_t> take_integer(std::string_view& text) {
    const char* const end = text.end();
    std::int64_t value = 0;
    const auto [after, error] = std::from_chars(std::ranges::find_if_not(text, is_blank), end, value);
    if (error != std::errc() || (after != end && !is_blank(*after))) {
        return std::nullopt;
    }
    text = {after, end};
    return value;
}

void decode_message(Entry& entry) {
    if (entry.id != send_event && entry.id != recv_event) {
        return;
    }
    entry.kind = entry.id == send_event ? Kind::send : Kind::recv;
    entry.peer = std::exchange(entry.data, 0);
    std::string_view rest = entry.text;
    const std::optional<std::int64_t> tag = take_integer(rest);
    const std::optional<std::int64_t> bytes = take_integer(rest);
    if (!tag || !bytes || *tag > INT32_MAX) {
        malformed("a message has '{}' for its tag and size", entry.text.substr(0, 40));
    }
    entry.tag = *tag;
    entry.bytes = *bytes;
    entry.text = trim(rest);
}

const Meaning& EventMaker::meaning_of(std::int32_t id) const {
    const auto found = meanings_->find(id);
    if (found == meanings_->end()) {
        fail(Fault::io, "{}: has changed since it was opened", *file_);
    }
    return found->second;
}

void EventMaker::add(trace::Slice& slice, const Entry& entry) {
    Track& track = tracks_[entry.rank];
    track.last = std::max(track.last, entry.time);
    attributes_.clear();
    for (const auto& [key, value] : {std::pair("task", entry.task), std::pair("data", entry.data)}) {
        if (value != 0) {
            attributes_.add(key, value);
        }
    }
    if (!entry.text.empty()) {
        attributes_.add("text", entry.text);
    }
    if (!is_communication(entry.kind)) {
        for (const auto& [kind, name] : meaning_of(entry.id)) {
            slice.add({.rank = entry.rank}, track.last, kind, name, {}, attributes_);
        }
        return;
    }
    trace::Detail detail{.bytes = std::max<std::int64_t>(entry.bytes, trace::unknown),
                         .peer = peer_or_unknown(entry.peer),
                         .tag = static_cast<std::int32_t>(std::max<std::int64_t>(entry.tag, trace::unknown))};
    trace::NameId name = 0;
    if (entry.kind == Kind::collective) {
        name = meaning_of(entry.id).back().second;
        detail.variant = static_cast<std::uint8_t>(operations_[name]);
    }
    detail.number = counters_.at(trace::Series::of(entry.rank, entry.kind, detail))++;
    slice.add({.rank = entry.rank}, track.last, entry.kind, name, detail, attributes_);
}

void Census::count(const Entry& entry) {
    Track& track = tracks_[entry.rank];
    track.held += entry.time < track.extent.last ? 1 : 0;
    const trace::Time time = std::max(entry.time, track.extent.last);
    track.extent.include({.first = time, .last = time});
    if (is_communication(entry.kind)) {
        ++track.extent.events;
        ++kinds_[static_cast<std::size_t>(entry.kind)];
        account_for_wildcards(account_, {entry.peer, entry.tag, entry.bytes});
        if (entry.peer > trace::max_rank) {
            account_.omit("peers that can be no rank become unknown");
        }
    }
    const std::uint64_t bytes_before = track.uses.bytes();
    if (entry.kind == Kind::collective || (entry.kind == Kind::instant && track.uses.of(entry.id)++ == 0)) {
        // With no definition, an id gets a name of its own.
        const std::uint64_t id_bytes = ids_.insert(entry.id).second ? meaning_bytes + sizeof(trace::Name) : 0;
        share_.add(track.uses.bytes() - bytes_before + id_bytes);
    }
}

void Census::count_definition(std::size_t definitions, std::size_t bytes) {
    if (std::exchange(definitions_, definitions) != definitions) {
        share_.add(definition_bytes + 2 * bytes);
    }
}

void Census::summarise(const Meanings& meanings, trace::Part& part) const {
    trace::Summary& summary = part.summary.emplace(trace::Summary{.kinds = kinds_});
    for (const auto& [rank, track] : tracks_) {
        trace::Extent extent = track.extent;
        track.uses.for_each([&](std::int32_t id, std::uint64_t count) {
            for (const auto& [kind, name] : meanings.at(id)) {
                extent.events += count;
                summary.kinds[static_cast<std::size_t>(kind)] += count;
            }
        });
        summary.locations.push_back({.location = {.rank = rank}, .extent = extent});
        if (track.held > 0) {
            part.definitions.corrections.push_back(
                {.method = trace::Correction::Method::held, .rank = rank, .count = track.held});
        }
        part.definitions.job_size = std::max(part.definitions.job_size, rank + 1);
    }
    std::ranges::sort(summary.locations, {}, &trace::Summary::OfLocation::location);
}

trace::Part Census::part(const TraceSurvey& survey, const std::string& file, const EventTable& table,
                         ReadEntries read) const {
    trace::Part part{.name = file, .is_merged = true, .account = account_};
    Meanings meanings = resolve(table, ids_, part.definitions.names);
    summarise(meanings, part);
    std::uint64_t held = 0;
    for (const trace::Correction& correction : part.definitions.corrections) {
        held += correction.count;
    }
    if (held > 0) {
        part.account.omit(held_times);
        survey.context.note(
            fmt::format("{}: time runs backward on a rank; events held at their predecessor's time: {}", file, held));
    }
    part.source = std::make_unique<NumberedSource>(survey, part, std::move(meanings), std::move(read));
    return part;
}

}  // namespace muster::formats::mpe
