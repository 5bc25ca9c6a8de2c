#include <muster/formats/trace/chrome/read/nester.hpp>

#include <muster/formats/trace/chrome/common/roles.hpp>

#include <algorithm>
#include <numeric>

namespace muster::formats::chrome {
namespace {

using trace::Kind;
using trace::latest_time;
using trace::Time;
using Type = Record::Type;
using viewer::Binding;

// Rows beyond these hold one slice at a time, so that thousands of overlaps need no search.
constexpr std::size_t nesting_rows = 16;

// A row becomes a thread of the trace, which takes as much as so many open states.
constexpr std::uint64_t row_weight = 32;

}  // namespace

Nester::Nester(const Context& context, const Profile& profile, const Remedies& remedies, Pass pass)
    : profile_(&profile),
      pass_(pass),
      quota_(trace::quota_for_following(context)),
      homes_(profile.tracks.entries().size()),
      tracks_(homes_.size()) {
    std::iota(homes_.begin(), homes_.end(), 0U);
    std::map<trace::Location, std::uint32_t> first_tracks;
    for (const auto& [track, info] : profile.own_tracks) {
        homes_[track] = first_tracks.try_emplace(info.location, track).first->second;
        tracks_[track].is_own = true;
    }
    std::map<std::string_view, std::uint32_t> processes;
    for (std::uint32_t track = 0; track < tracks_.size(); ++track) {
        tracks_[track].process = processes.try_emplace(profile.tracks.entries()[track].first, track).first->second;
    }
    for (const auto& [track, remedy] : remedies) {
        tracks_[track].remedy = remedy;
    }
}

// The pass that only counts comes first, and tells the merge how much the others take.
inline void Nester::add_weight(std::uint64_t weight) {
    weight_ += weight;
    if (weight_ > most_weight_ && pass_.output == nullptr) [[unlikely]] {
        most_weight_ = weight_;
        quota_.require(weight_);
    }
}

std::uint32_t Nester::row_at(std::uint32_t track, std::size_t level) {
    std::vector<std::uint32_t>& rows = tracks_[track].rows;
    while (rows.size() <= level) {
        add_weight(rows.empty() ? 0 : row_weight);
        rows_.push_back({.track = track, .level = static_cast<std::uint32_t>(rows.size())});
        rows.push_back(static_cast<std::uint32_t>(stacks_.size()));
        stacks_.emplace_back();
    }
    return rows[level];
}

void Nester::close_slices(std::uint32_t row, Time time, bool at_that_time) {
    for (std::vector<Open>& open = stacks_[row].open; !open.empty(); open.pop_back()) {
        const Open& top = open.back();
        if (top.limit > time || top.limit == latest_time || (top.limit == time && !(at_that_time && top.is_slice))) {
            return;
        }
        --weight_;
        if (top.is_slice) {
            emit(row, top.limit, Kind::leave, top.name);
        } else {
            tangled_.insert(rows_[row].track);
        }
    }
}

std::uint32_t Nester::row_for_slice(std::uint32_t track, Time start, Time end) {
    for (std::size_t level = tracks_[track].remedy == Remedy::divided ? 1 : 0; level < nesting_rows; ++level) {
        const std::uint32_t row = row_at(track, level);
        close_slices(row, start, true);
        if (stacks_[row].open.empty() || end <= stacks_[row].open.back().limit) {
            return row;
        }
    }
    auto& spare = tracks_[track].spare;
    const bool has_free = !spare.empty() && spare.top().first <= start;
    const std::uint32_t row = has_free ? spare.top().second : row_at(track, tracks_[track].rows.size());
    if (has_free) {
        spare.pop();
    }
    spare.emplace(end, row);
    close_slices(row, start, true);
    return row;
}

inline void Nester::start_slice(std::uint32_t row, Kind kind, const Record& record) {
    if ((record.variant & Record::has_flow) == 0) [[likely]] {
        return emit(row, record.time, kind, record.name, record.payload);
    }
    ByteReader reader(record.payload);
    const Record flow{
        .time = record.time, .number = reader.get<std::uint64_t>(), .variant = reader.get<std::uint8_t>()};
    emit(row, record.time, kind, record.name, reader.bytes(reader.remaining()));
    emit_flow(row, flow, {.binding = Binding::own, .tie = next_tie(static_cast<trace::FlowPhase>(flow.variant))});
}

void Nester::add_slice(const Record& record) {
    Track& track = tracks_[record.track];
    if (!track.flows.empty()) {
        release_flows_for_slice(record);
    }
    track.last_start = record.time;
    track.has_slices = true;
    const Time end = record.number == Record::unfinished ? latest_time : record.time + static_cast<Time>(record.number);
    const std::uint32_t row = row_for_slice(record.track, record.time, end);
    start_slice(row, Kind::enter, record);
    add_weight(1);
    stacks_[row].open.push_back({.limit = end, .name = record.name, .is_slice = true});
    track.latest = {.end = end, .row = row};
    if (!std::exchange(stacks_[row].is_listed, true)) {
        rows_with_slices_.push_back(row);
    }
}

void Nester::add_own_state(const Record& record) {
    Track& track = tracks_[record.track];
    ByteReader reader(record.payload);
    const std::uint64_t place = reader.varint();
    const ByteView of_leave = reader.blob();
    emit(row_at(record.track, 0), record.time, Kind::enter, record.name, reader.bytes(reader.remaining()));
    if (!std::exchange(track.has_own_states, true)) {
        tracks_with_own_states_.push_back(record.track);
    }
    if (record.number != Record::unfinished) {
        add_weight(2 + of_leave.size() / 32);
        track.leaves.add({.time = record.time + static_cast<Time>(record.number),
                          .place = place,
                          .name = record.name,
                          .attributes = Bytes(of_leave)});
    }
}

void Nester::emit_leave(std::uint32_t track, const LeaveQueue::Leave& leave) {
    weight_ -= 2 + ByteView(leave.attributes).size() / 32;
    emit(row_at(track, 0), leave.time, Kind::leave, leave.name, leave.attributes);
}

Nester::Held Nester::hold(const Record& record) {
    // With the room that its list may have to spare.
    waiting_bytes_ += 2 * sizeof(Held) + record.payload.size();
    if (waiting_bytes_ > profile_->most_waiting_bytes) {
        throw Error(Fault::limit,
                    profile_->file +
                        ": more slices start at one time, inside a begin or among flows, than the memory budget holds",
                    "raise --memory");
    }
    tracks_waiting_.push_back(record.track);
    return {.record = record, .payload = Bytes(record.payload)};
}

void Nester::wait(const Record& slice) {
    Track& track = tracks_[slice.track];
    track.waiting.push_back(hold(slice));
    track.first_waiting = std::min(track.first_waiting, slice.position);
}

void Nester::release(std::uint32_t track) {
    for (Held& slice : tracks_[track].waiting) {
        slice.record.payload = slice.payload;
        add_slice(slice.record);
    }
    tracks_[track].waiting.clear();
    tracks_[track].first_waiting = UINT64_MAX;
}

void Nester::release_all() {
    for (const std::uint32_t track : tracks_waiting_) {
        release(track);
        release_flows(track, UINT64_MAX);
    }
    tracks_waiting_.clear();
    waiting_bytes_ = 0;
}

void Nester::begin(std::uint32_t row, const Record& record) {
    std::vector<Open>& open = stacks_[row].open;
    start_slice(row, Kind::enter, record);
    add_weight(1);
    open.push_back({.limit = open.empty() ? latest_time : open.back().limit, .name = record.name, .is_slice = false});
}

// An end closes the innermost begin of its name, with or without its category, and failing that the innermost of all;
// but an asynchronous one with a name then closes nothing.
bool Nester::end(std::uint32_t row, const Record& record) {
    std::vector<Open>& open = stacks_[row].open;
    const auto& names = profile_->names.entries();
    const auto innermost = [&](const auto& fits) {
        return std::find_if(open.rbegin(), open.rend(), [&](const Open& o) { return !o.is_slice && fits(o.name); });
    };
    auto found = open.rend();
    if (record.variant != 0) {
        const bool needs_category = !names[record.name].second.empty() || profile_->own_tracks.contains(record.track);
        found = innermost([&](trace::NameId name) {
            return name == record.name || (!needs_category && names[name].first == names[record.name].first);
        });
    }
    if (found == open.rend() && (record.type != Type::async_end || record.variant == 0)) {
        found = innermost([](trace::NameId) { return true; });
    }
    // A leave that is meant to close nothing must not close a slice of its name either.
    const bool closes = found != open.rend();
    if (std::any_of(open.rbegin(), found,
                    [&](const Open& o) { return o.is_slice && (closes || o.name == record.name); })) {
        tangled_.insert(rows_[row].track);
    }
    const auto differs = [](const std::string& own, const std::string& taken) { return !own.empty() && own != taken; };
    alters_ends_ = alters_ends_ || (closes ? found->name != record.name &&
                                                 (differs(names[record.name].first, names[found->name].first) ||
                                                  differs(names[record.name].second, names[found->name].second))
                                           : record.type == Type::async_end);
    emit(row, record.time, Kind::leave, closes ? found->name : record.name, record.payload);
    if (closes) {
        open.erase(std::next(found).base());
        --weight_;
    }
    return closes;
}

void Nester::add_edge(const Record& record) {
    const std::uint32_t row = row_at(record.track, 0);
    Track& track = tracks_[record.track];
    if (track.flows_gone < track.flows.size()) {
        if (const std::uint64_t flow = track.flows[track.flows_gone].record.position;
            track.first_waiting < flow && flow < record.position) {
            release(record.track);
        }
        release_flows(record.track, record.position);
    }
    close_slices(row, record.time, true);
    track.latest.reset();
    if (record.type == Type::begin) {
        begin(row, record);
        ++track.open_begins;
        track.last_start = record.time;
    } else if (end(row, record)) {
        --track.open_begins;
    }
}

// Each id has a row for as long as something of it is open. It may end in another process than it began in.
void Nester::add_async(const Record& record) {
    const auto [first, last] = async_rows_.equal_range(record.number);
    auto found = std::find_if(first, last, [&](const auto& held) { return rows_[held.second].track == record.track; });
    found = found == last && record.type != Type::async_begin ? first : found;
    auto& spare = tracks_[record.track].spare;
    const bool is_new = found == last;
    if (is_new && spare.empty()) {
        spare.emplace(0, row_at(record.track, tracks_[record.track].rows.size()));
    }
    const std::uint32_t row = is_new ? spare.top().second : found->second;
    if (record.type == Type::async_instant) {
        start_slice(row, Kind::instant, record);
    } else if (record.type == Type::async_begin) {
        begin(row, record);
        if (is_new) {
            spare.pop();
            async_rows_.emplace(record.number, row);
        }
    } else if (end(row, record) && stacks_[row].open.empty()) {
        async_rows_.erase(found);
        tracks_[rows_[row].track].spare.emplace(0, row);
    }
}

// A counter is its process's. All its values go to one thread, and those of other threads say whose they were.
void Nester::add_counter(const Record& record) {
    const Track& track = tracks_[record.track];
    const auto [home, is_new] =
        counter_tracks_.try_emplace(std::uint64_t{track.process} << 32U | record.name, record.track);
    add_weight(is_new ? 1 : 0);
    if (home->second == record.track) {
        return add_point(record);
    }
    const std::string_view tid = profile_->tracks.entries()[record.track].second;
    const Bytes payload =
        with_attributes(record.payload, trace::Attributes().add("tid", json::number_in(tid).value_or(tid)));
    Record moved = record;
    moved.track = home->second;
    moved.payload = payload;
    add(moved);
}

void Nester::add_point(const Record& record) {
    release(record.track);
    release_flows(record.track, record.position);
    const std::uint32_t row = row_at(record.track, 0);
    close_slices(row, record.time, false);
    if (record.type == Type::instant && record.variant != 0) {
        tracks_[record.track].latest = {.end = record.time, .row = row, .is_instant = true};
    }
    if (record.type == Type::communication) {
        Communication found = read_communication(record);
        found.detail.communicator = profile_->communicators.find(found.communicator)->second;
        emit(row, record.time, static_cast<Kind>(record.variant), record.name, found.attributes, found.detail);
    } else if (record.type == Type::own_flow) {
        emit_flow(row, record, {});
    } else if (record.type == Type::counter) {
        emit(row, record.time, Kind::counter, record.name, record.payload,
             {.number = record.number, .variant = record.variant});
    } else {
        emit(row, record.time, record.type == Type::instant ? Kind::instant : Kind::leave, record.name, record.payload);
    }
}

void Nester::add(const Record& record) {
    if (homes_[record.track] != record.track) {
        Record moved = record;
        moved.track = homes_[record.track];
        return add(moved);
    }
    if (std::exchange(now_, record.time) != record.time) {
        if (!tracks_waiting_.empty()) {
            release_all();
        }
        hops_ = 0;
        has_step_ = false;
    }
    Track& track = tracks_[record.track];
    track.leaves.make_way(record.time, [&](const LeaveQueue::Leave& leave) { emit_leave(record.track, leave); });
    if (record.type == Type::slice && track.open_begins == 0 && track.remedy != Remedy::begins_first) {
        add_slice(record);
    } else if (record.type == Type::slice) {
        wait(record);
    } else if (record.type == Type::begin || record.type == Type::end) {
        add_edge(record);
    } else if (record.type >= Type::async_begin && record.type <= Type::async_end) {
        add_async(record);
    } else if (record.type == Type::own_state) {
        add_own_state(record);
    } else if (record.type == Type::flow) {
        hold_flow(record);
    } else if (record.type == Type::counter && !track.is_own) {
        add_counter(record);
    } else {
        add_point(record);
    }
}

void Nester::advance_to(Time time) {
    release_all();
    for (const std::uint32_t track : tracks_with_own_states_) {
        tracks_[track].leaves.advance_to(time, [&](const LeaveQueue::Leave& leave) { emit_leave(track, leave); });
        // What a script has added gets rows of its own.
        if (tracks_[track].has_slices) {
            tangled_.insert(track);
        }
    }
    std::erase_if(rows_with_slices_, [&](std::uint32_t row) {
        close_slices(row, time, false);
        stacks_[row].is_listed = !stacks_[row].open.empty();
        return !stacks_[row].is_listed;
    });
}

void Nester::finish() { advance_to(latest_time); }

}  // namespace muster::formats::chrome
