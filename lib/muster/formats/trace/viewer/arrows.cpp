#include <muster/formats/trace/viewer/arrows.hpp>

#include <muster/container/checksum.hpp>

#include <bit>

namespace muster::formats::viewer {

using trace::FlowPhase;

Arrows::Arrows(const Context& context, const trace::Definitions& definitions, bool keeps_tips)
    : keeps_tips_(keeps_tips), points_(context), tips_(context) {
    for (const trace::Communicator& communicator : definitions.communicators) {
        communicators_.push_back(container::checksum(as_bytes(communicator.key)));
    }
}

std::uint64_t Arrows::id_of(const trace::MessageKey& key) const {
    const std::array<std::int64_t, 5> words{key.sender, key.receiver, key.tag,
                                            static_cast<std::int64_t>(communicators_[key.communicator]),
                                            static_cast<std::int64_t>(key.sequence)};
    return container::checksum(bytes_in(words));
}

void Arrows::add(const Point& point) {
    if (point.is_message) {
        messages_.push_back(point);
    } else {
        points_.add(point);
    }
}

// A message matters here only if its ends have one time. A filter spares nearly all others the sort.
void Arrows::end_block(trace::Time first, trace::Time last) {
    std::vector<bool> seen(std::bit_ceil(64 * messages_.size()));
    const auto bit_of = [&](const Point& point, bool sends) {
        constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
        const std::uint64_t hash = point.id + static_cast<std::uint64_t>(point.place.time) * odd;
        return (2 * hash + (sends ? 1 : 0)) & (seen.size() - 1);
    };
    for (const Point& point : messages_) {
        seen[bit_of(point, point.phase == FlowPhase::start)] = true;
    }
    for (const Point& point : messages_) {
        if (point.place.time == first || point.place.time == last ||
            seen[bit_of(point, point.phase != FlowPhase::start)]) {
            points_.add(point);
        }
    }
    messages_.clear();
}

void Arrows::draw(const Point& from, const Point& to, Turns& turns) {
    turns.wait(to.place, from.place);
    if (keeps_tips_ && !to.is_message) {
        const std::array words{to.id, static_cast<std::uint64_t>(to.place.time), tips_.size()};
        const std::uint64_t id = container::checksum(bytes_in(words));
        tips_.add({.slice = from.slice, .id = id, .is_late = false});
        tips_.add({.slice = to.slice, .id = id, .is_late = to.slice_start <= from.slice_start});
    }
}

void Arrows::settle(Turns& turns) {
    std::optional<Point> latest;
    std::optional<Point> source;
    bool has_ended = false;
    // The source of an id's earlier use, whose end may come at the very time of the new start.
    std::optional<Point> unended;
    while (const Point* point = points_.next()) {
        if (latest && (latest->id != point->id || latest->is_message != point->is_message)) {
            source = unended = std::nullopt;
        }
        if (point->phase == FlowPhase::start) {
            unended = has_ended ? std::nullopt : source;
            source = *point;
            has_ended = false;
        } else if (unended && point->phase == FlowPhase::end && point->place.time == source->place.time) {
            draw(*std::exchange(unended, std::nullopt), *point, turns);
        } else if (source) {
            draw(*source, *point, turns);
            has_ended = point->phase == FlowPhase::end;
            if (point->phase == FlowPhase::step) {
                turns.wait(point->place, latest->place);
                source = *point;
                unended.reset();
            }
        }
        latest = *point;
    }
    next_tip_ = tips_.next();
}

std::optional<Arrows::Tip> Arrows::take_tip(Tag slice) {
    if (next_tip_ == nullptr || next_tip_->slice != slice) {
        return std::nullopt;
    }
    const Tip tip = *next_tip_;
    next_tip_ = tips_.next();
    return tip;
}

}  // namespace muster::formats::viewer
