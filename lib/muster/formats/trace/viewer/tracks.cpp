#include <muster/formats/trace/viewer/tracks.hpp>

#include <muster/base/bytes.hpp>

#include <algorithm>

namespace muster::formats::viewer {

using trace::Kind;
using Form = Cue::Form;

Tracks::Tracks(const Context& context, const trace::Definitions& definitions, Arrows& arrows)
    : arrows_(&arrows),
      quota_(trace::quota_for_following(context)),
      leave_attributes_(context),
      marks_(context),
      fates_(context),
      counters_(context) {
    for (const trace::LocationInfo& info : definitions.locations) {
        locations_[info.location].info = info;
    }
}

void Tracks::begin_slice(Walk& walk, const Step& step) {
    walk.latest = {.tag = step.place.tag, .start = step.place.time};
    for (Arrows::Point& point : walk.waiting) {
        point.place = step.place;
        point.slice = step.place.tag;
        point.slice_start = step.place.time;
        arrows_->add(point);
    }
    if (!walk.waiting.empty()) {
        waiting_flows_ -= std::exchange(walk.waiting, {}).size();
    }
}

void Tracks::add_instant(Walk& walk, const Step& step) {
    begin_slice(walk, step);
    walk.last_end = step.place.time;
}

void Tracks::add_message(const Step& step) {
    const Kind kind = step.event.kind();
    if (const auto key = trace::MessageKey::of(step.place.location.rank, kind, step.slice.detail(step.event));
        key.can_match()) {
        arrows_->add({.id = arrows_->id_of(key),
                      .place = step.place,
                      .phase = kind == Kind::send ? trace::FlowPhase::start : trace::FlowPhase::end,
                      .is_message = true});
    }
}

std::uint32_t Tracks::side_for(OfLocation& tracks, Tag entered, Tag left) {
    auto side = std::ranges::find_if(tracks.sides, [&](Tag latest) { return latest < entered; });
    side = side == tracks.sides.end() ? tracks.sides.emplace(side) : side;
    *side = left;
    return static_cast<std::uint32_t>(side - tracks.sides.begin() + 1);
}

// Its notes: how far back its enter lies, or 0; and then the track and the link of that.
void Tracks::leave(Walk& walk, const Step& step) {
    const auto [time, location, tag] = step.place;
    const std::optional<std::size_t> position = walk.stack->find(step.event.name);
    if (!position) {
        put_varint(notes_, 0);
        walk.last_left = 0;
        return add_instant(walk, step);
    }
    const trace::OpenState state = walk.stack->remove(*position);
    const bool has_flow = walk.flags[*position].has_flow;
    walk.flags.erase(walk.flags.begin() + static_cast<std::ptrdiff_t>(*position));
    const bool leads = state.start < time && state.tag < walk.last_left;
    const Cue cue{.until = time,
                  .link = leads ? 0 : walk.count,
                  .track = *position == walk.flags.size() ? 0 : side_for(*walk.tracks, state.tag, tag)};
    walk.last_left = leads ? state.tag : 0;
    walk.last_end = time;
    if (cue.track == 0 && state.start < time && !walk.flags.empty() &&
        walk.stack->states().back().start == state.start) {
        walk.flags.back().has_child_at_start = true;
    }
    if (has_flow && (cue.track != 0 || walk.last_tight_flow == time)) {
        fates_.at(state.tag) = {.end = time, .track = cue.track};
    }
    put_varint(notes_, tag - state.tag);
    put_varint(notes_, cue.track);
    put_varint(notes_, cue.link);
    if (const ByteView attributes = step.slice.attributes(step.event); !attributes.empty()) {
        marks_.add({.tag = state.tag, .cue = cue, .extra = {.leave_attributes = leave_attributes_.append(attributes)}});
    } else if (state.tag >> 32U != tag >> 32U) {
        marks_.add({.tag = state.tag, .cue = cue});
    }
}

// Its notes: its form, how far back its slice lies, and how long before it the slices inside that have surely ended.
void Tracks::add_flow(Walk& walk, const Step& step) {
    const trace::Detail& detail = step.slice.detail(step.event);
    const ByteView attributes = step.slice.attributes(step.event);
    const FlowHints hints = FlowHints::of(attributes);
    Arrows::Point point{.id = detail.number,
                        .place = step.place,
                        .tie = hints.binding == Binding::next ? 0 : hints.tie + 1,
                        .phase = static_cast<trace::FlowPhase>(detail.variant)};
    const trace::Time time = step.place.time;
    const bool waits = hints.binding == Binding::next && point.phase == trace::FlowPhase::end;
    Form form = Form::plain;
    std::optional<Anchor> anchor;
    if (waits) {
        walk.waiting.push_back(point);
        ++waiting_flows_;
    } else if (hints.binding == Binding::previous || hints.binding == Binding::own) {
        anchor = walk.latest;
        if (hints.binding == Binding::own && walk.can_fold && anchor->start == time && step.event.name == 0 &&
            as_text(attributes) == as_text(hints.attributes().bytes())) {
            form = Form::folded;
            point.place.tag = anchor->tag;
            marks_.add({.tag = anchor->tag, .extra = {.flow = Extra::Flow{point.id, hints.tie, point.phase}}});
        }
    } else if (hints.binding != Binding::none && walk.flags.empty()) {
        form = Form::alone;
        add_instant(walk, step);
        anchor = walk.latest;
    } else if (hints.binding != Binding::none) {
        anchor = {.tag = walk.stack->states().back().tag, .start = walk.stack->states().back().start};
        form = anchor->tag == walk.latest->tag ? Form::plain : Form::covered;
        walk.last_tight_flow = form == Form::covered && walk.last_end == time ? time : walk.last_tight_flow;
    }
    if (anchor) {
        if (!walk.flags.empty() && walk.stack->states().back().tag == anchor->tag) {
            walk.flags.back().has_flow = true;
        }
        point.slice = anchor->tag;
        point.slice_start = anchor->start;
        arrows_->add(point);
    }
    put(notes_, form);
    put_varint(notes_, anchor ? step.place.tag - anchor->tag : 0);
    put_varint(notes_, walk.last_end < time ? 1 : 0);
}

void Tracks::follow(Walk& walk, const Step& step) {
    const trace::Event& event = step.event;
    if (std::exchange(walk.now, event.time) != event.time) {
        walk.count = 0;
        walk.last_left = UINT64_MAX;
    }
    switch (event.kind()) {
        case Kind::enter:
            walk.stack->enter({.start = event.time, .name = event.name, .tag = step.place.tag});
            walk.flags.emplace_back();
            begin_slice(walk, step);
            break;
        case Kind::leave:
            leave(walk, step);
            break;
        case Kind::send:
        case Kind::recv:
            add_message(step);
            [[fallthrough]];
        case Kind::instant:
        case Kind::collective:
            add_instant(walk, step);
            break;
        case Kind::counter: {
            const auto [rank, thread] = step.place.location;
            Setters& setters = counters_.at({rank, event.name}, {.first_thread = thread});
            setters.are_several = setters.are_several || setters.first_thread != thread;
            break;
        }
        case Kind::flow:
            add_flow(walk, step);
    }
    ++walk.count;
    walk.last_left = event.kind() == Kind::leave ? walk.last_left : 0;
    walk.can_fold = event.kind() == Kind::enter || event.kind() == Kind::instant;
}

Bytes Tracks::add(const trace::Slice& slice, Tag first_tag) {
    for (const trace::Run& run : slice.runs) {
        Walk& walk = walks_[run.location];
        if (walk.tracks == nullptr) {
            walk.tracks = &locations_[run.location];
            walk.tracks->info.location = run.location;
            walk.stack = &open_.of(run.location);
        }
        for (std::uint32_t at = run.begin; at < run.end; ++at) {
            const trace::Event& event = slice.events[at];
            follow(walk, {.slice = slice, .event = event, .place = {event.time, run.location, first_tag + at}});
        }
    }
    quota_.require(open_.weight() + 2 * waiting_flows_);
    return std::exchange(notes_, {});
}

// Viewers expect the ids of an operating system: no tid twice, and none that is another process's pid.
void Tracks::finish() {
    std::uint32_t last_id = 0;
    trace::Rank rank = trace::unknown;
    for (auto& [location, tracks] : locations_) {
        tracks.pid = std::exchange(rank, location.rank) == location.rank ? last_id : ++last_id;
    }
    for (auto& [location, tracks] : locations_) {
        tracks.tid = last_id + 1;
        last_id += 1 + static_cast<std::uint32_t>(tracks.sides.size());
    }
    for (const auto& [location, walk] : std::exchange(walks_, {})) {
        std::optional<trace::Time> tie;
        for (std::size_t position = walk.flags.size(); position-- > 0;) {
            const trace::OpenState& state = walk.stack->states()[position];
            tie = walk.flags[position].has_child_at_start ? state.start : tie;
            marks_.add({.tag = state.tag, .cue = {.form = tie == state.start ? Form::open_at_tie : Form::open}});
        }
    }
    open_ = {};
    next_mark_ = marks_.next();
}

void Tracks::read_leave(Sheet& sheet, std::uint32_t at, ByteReader& notes) {
    Cue& cue = sheet.cues[at];
    const std::uint64_t distance = notes.varint();
    if (distance == 0) {
        cue.form = Form::alone;
        return;
    }
    cue.link = sheet.first_tag + at - distance;
    cue.track = static_cast<std::uint32_t>(notes.varint());
    const std::uint64_t link = notes.varint();
    if (distance <= at) {
        sheet.cues[at - distance] = {.until = sheet.slice->events[at].time, .link = link, .track = cue.track};
    }
}

void Tracks::read_flow(Sheet& sheet, std::uint32_t at, ByteReader& notes) {
    Cue& cue = sheet.cues[at];
    cue.form = notes.get<Form>();
    const Tag slice = sheet.first_tag + at - notes.varint();
    cue.until = sheet.slice->events[at].time - static_cast<trace::Time>(notes.varint());
    if (const auto fate = fates_.first_from(slice); fate && fate->key == slice) {
        cue.track = fate->value.track;
        // What ends the slices inside it would then end the flow's own state too.
        cue.form = cue.form == Form::covered && fate->value.end == cue.until ? Form::plain : cue.form;
    }
}

void Tracks::fill(Sheet& sheet, ByteView notes) {
    const trace::Slice& slice = *sheet.slice;
    sheet.cues.resize(slice.events.size());
    ByteReader reader(notes);
    for (const trace::Run& run : slice.runs) {
        for (std::uint32_t at = run.begin; at < run.end; ++at) {
            const trace::Event& event = slice.events[at];
            if (event.kind() == Kind::leave) {
                read_leave(sheet, at, reader);
            } else if (event.kind() == Kind::flow) {
                read_flow(sheet, at, reader);
            } else if (event.kind() == Kind::counter && run.location.thread != 0 &&
                       counters_.first_from({run.location.rank, event.name})->value.are_several) {
                sheet.cues[at].form = Form::shared;
            }
        }
    }
    for (; next_mark_ != nullptr && next_mark_->tag >> 32U == sheet.first_tag >> 32U; next_mark_ = marks_.next()) {
        const auto at = static_cast<std::uint32_t>(next_mark_->tag);
        if (next_mark_->extra.flow) {
            sheet.extras[at].flow = next_mark_->extra.flow;
            continue;
        }
        sheet.cues[at] = next_mark_->cue;
        if (next_mark_->extra.leave_attributes.size != 0) {
            sheet.extras[at].leave_attributes = next_mark_->extra.leave_attributes;
        }
    }
}

}  // namespace muster::formats::viewer
