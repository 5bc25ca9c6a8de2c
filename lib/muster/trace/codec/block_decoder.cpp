#include <muster/trace/codec/block_decoder.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/section.hpp>
#include <muster/trace/attributes.hpp>

#include <algorithm>

namespace muster::trace {
namespace {

std::uint64_t most_bytes(block::Column column, std::size_t events) {
    switch (column) {
        case block::codes:
        case block::gap_lows:
        case block::gap_highs:
        case block::gap_widths:
            return events;
        case block::attributes:
        case block::shapes:
        case block::integers:
            return block::max_attribute_bytes;
        default:
            return 3 * max_varint_size * events;
    }
}

std::size_t variant_count(Kind kind) { return kind == Kind::collective ? operation_names.size() : 3; }

}  // namespace

BlockHead read_block_head(ByteReader& payload, Time base) {
    const std::size_t events = payload.varint_up_to(block::max_events, "a block's event count");
    const std::uint64_t span = payload.varint_up_to(distance(base, latest_time), "a block's time span");
    if (events == 0) {
        malformed("a block has no events");
    }
    return {.events = events, .last = wrapping_add(base, static_cast<Time>(span))};
}

void BlockDecoder::load(ByteView payload, Time base, IdLimits limits) {
    ByteReader reader(payload);
    head_ = read_block_head(reader, base);
    base_ = base;
    limits_ = limits;
    position_ = left_in_run_ = latest_ = 0;
    location_ = {};

    std::array<container::Section, block::column_count> sections;
    std::uint64_t unit = 0;
    std::uint64_t attribute_bytes = 0;
    std::size_t size = 0;
    for (std::size_t column = 0; column < sections.size(); ++column) {
        if (column == block::plain_column_count) {
            if (reader.at_end()) {
                break;
            }
            unit = reader.varint();
            attribute_bytes = reader.varint_up_to(block::max_attribute_bytes, "the size of a block's attributes");
            size += unit == 0 ? 0 : head_.events;
        }
        sections[column] = container::Section(reader, most_bytes(static_cast<block::Column>(column), head_.events));
        size += sections[column].size();
    }
    reader.expect_end();
    storage_.clear();
    if (size > storage_.capacity()) {
        // A merge has thousands of decoders, so a slightly larger block must not double the buffer.
        storage_ = Bytes();
        storage_.reserve(size + size / 16);
    }
    for (std::size_t column = 0; column < sections.size(); ++column) {
        const ByteSpan bytes(storage_.extend(sections[column].size()), sections[column].size());
        sections[column].copy_to(bytes);
        columns_[column] = ByteReader(bytes);
    }
    begin_compact(unit, attribute_bytes);
}

// Either is 0 if the block has the plain columns instead.
void BlockDecoder::begin_compact(std::uint64_t unit, std::uint64_t attribute_bytes) {
    predicts_gaps_ = unit != 0;
    by_shape_ = attribute_bytes != 0;
    if (predicts_gaps_) {
        // A prediction needs its event's name, so the events are made with gaps of 0, and get their times afterwards.
        const ByteSpan zeros(storage_.extend(head_.events), head_.events);
        std::ranges::fill(zeros, 0);
        std::exchange(columns_[block::gap_lows], ByteReader(zeros)).expect_end();
        std::exchange(columns_[block::gap_highs], ByteReader(zeros)).expect_end();
        gaps_.begin_block(unit, columns_[block::gap_widths], columns_[block::gap_bits]);
    }
    if (by_shape_) {
        if (!shapes_) {
            shapes_ = std::make_unique<ShapeDecoder>();
        }
        shapes_->begin_block(attribute_bytes, columns_[block::shapes], columns_[block::shape_choices],
                             columns_[block::integers]);
    }
}

void BlockDecoder::begin_run() {
    ByteReader& runs = columns_[block::runs];
    const Location next{
        .rank = location_.rank + static_cast<Rank>(runs.varint_up_to(max_rank - location_.rank, "a step in rank")),
        .thread = static_cast<std::uint32_t>(runs.varint_up_to(UINT32_MAX, "a thread's number"))};
    left_in_run_ = runs.varint_up_to(remaining(), "a run's length");
    if (left_in_run_ == 0 || (position_ > 0 && next <= location_)) {
        malformed("a block's runs are empty or out of order");
    }
    location_ = next;
    elapsed_ = 0;
    open_.clear();
    last_numbers_ = {};
    gaps_.begin_run();
}

void BlockDecoder::decode(Slice& slice, std::size_t count) {
    count = std::min(count, remaining());
    // Each detail of any weight takes a byte or more of this column.
    make_room(slice, count, std::min(count, 16 + columns_[block::numbers].remaining() * count / remaining()));
    while (count > 0) {
        if (left_in_run_ == 0) {
            begin_run();
        }
        const std::size_t some = std::min(count, left_in_run_);
        const auto begin = static_cast<std::uint32_t>(slice.events.size());
        decode_events(slice, some);
        if (slice.runs.empty() || slice.runs.back().location != location_) {
            slice.runs.push_back({.location = location_, .begin = begin});
        }
        slice.runs.back().end = static_cast<std::uint32_t>(slice.events.size());
        count -= some;
        left_in_run_ -= some;
        position_ += some;
    }
    if (remaining() == 0) {
        check_end();
    }
}

void BlockDecoder::decode_events(Slice& slice, std::size_t count) {
    const std::uint8_t* const codes = columns_[block::codes].bytes(count).data();
    const std::uint8_t* const lows = columns_[block::gap_lows].bytes(count).data();
    const std::uint8_t* const highs = columns_[block::gap_highs].bytes(count).data();
    ByteReader names = columns_[block::names];
    Event* const events = slice.events.extend(count);
    open_.reserve(open_.size() + count);
    NameId* const bottom = open_.data();
    NameId* top = open_.end();
    const std::uint64_t span = distance(base_, head_.last);
    const std::uint64_t last_name = limits_.names - 1;
    const Time base = base_;
    std::uint64_t elapsed = elapsed_;

    for (std::size_t at = 0; at < count; ++at) {
        std::uint64_t high = highs[at];
        if (high == block::long_gap) [[unlikely]] {
            high += columns_[block::gap_rests].varint_up_to((UINT64_MAX >> 8U) - high, "a gap between events");
        }
        const std::uint64_t gap = high << 8U | lows[at];
        if (gap > span - elapsed) [[unlikely]] {
            malformed("an event lies outside its block's time range");
        }
        elapsed += gap;

        const std::uint8_t code = codes[at];
        const auto kind = static_cast<Kind>(code & block::kind_mask);
        NameId name = 0;
        if ((code & block::name_is_implied) == 0) {
            name = static_cast<NameId>(names.varint_up_to(last_name, "a name's number"));
        } else if (kind == Kind::leave) {
            if (top == bottom) [[unlikely]] {
                malformed("a leave refers to an enter that its block lacks");
            }
            name = *--top;
        }
        if (kind == Kind::enter) {
            *top++ = name;
        }
        std::size_t detail_number = 0;
        if ((code & ~block::name_is_implied) > static_cast<int>(Kind::instant)) {
            decode_detail(slice, code, name);
            detail_number = slice.details.size();
        }
        events[at] = {.time = wrapping_add(base, static_cast<Time>(elapsed)),
                      .name = name,
                      .packed = Event::pack(kind, detail_number)};
    }
    if (predicts_gaps_) {
        gaps_.set_times({events, count}, events[0].time, head_.last);
        elapsed = distance(base, events[count - 1].time);
    }
    columns_[block::names] = names;
    open_.resize(static_cast<std::size_t>(top - bottom));
    elapsed_ = elapsed;
    latest_ = std::max(latest_, elapsed);
}

inline void BlockDecoder::decode_detail(Slice& slice, std::uint8_t code, NameId name) {
    if (code > block::highest_code) [[unlikely]] {
        malformed("an event has the unknown code {}", code);
    }
    const auto kind = static_cast<Kind>(code & block::kind_mask);
    Detail& detail = *slice.details.extend(1) = {};
    ByteReader& fields = columns_[block::fields];
    if (is_communication(kind)) {
        if (const std::uint64_t stored = fields.varint_up_to(UINT32_MAX, "a peer")) {
            const std::int64_t peer = unzigzag(stored - 1) + (is_message(kind) ? location_.rank : 0);
            if (peer < 0 || peer > max_rank) [[unlikely]] {
                malformed("{} is no rank", peer);
            }
            detail.peer = static_cast<Rank>(peer);
        }
        detail.tag = static_cast<std::int32_t>(fields.varint_up_to(std::uint64_t{1} << 31U, "a tag") - 1);
        detail.communicator =
            static_cast<CommunicatorId>(fields.varint_up_to(limits_.communicators - 1, "a communicator's number"));
        detail.bytes = static_cast<std::int64_t>(fields.varint_up_to(std::uint64_t{1} << 63U, "a size") - 1);
    }
    if (kind >= Kind::collective) {
        detail.variant = static_cast<std::uint8_t>(fields.varint_up_to(variant_count(kind) - 1, "an event's variant"));
    }
    if (kind >= Kind::send) {
        detail.number = last_numbers_[static_cast<std::size_t>(kind)] +=
            static_cast<std::uint64_t>(columns_[block::numbers].signed_varint());
    }
    if (kind == Kind::collective) {
        detail.lead = columns_[block::numbers].varint();
    }
    if ((code & block::has_attributes) != 0) {
        detail.attributes_offset = static_cast<std::uint32_t>(slice.attribute_bytes.size());
        if (by_shape_) {
            shapes_->append(name, slice.attribute_bytes);
        } else {
            const ByteView attributes = columns_[block::attributes].blob();
            check_attributes(attributes);
            slice.attribute_bytes.append(attributes);
        }
        detail.attributes_size = static_cast<std::uint32_t>(slice.attribute_bytes.size()) - detail.attributes_offset;
    }
}

void BlockDecoder::check_end() const {
    for (const ByteReader& column : columns_) {
        column.expect_end();
    }
    if (by_shape_) {
        shapes_->expect_end();
    }
    if (latest_ != distance(base_, head_.last)) {
        malformed("a block's events end before its time range does");
    }
}

SlicePointer decode_block(ByteView payload, Time base, IdLimits limits) {
    thread_local const auto decoder = std::make_unique<BlockDecoder>();
    auto slice = std::make_shared<Slice>();
    decoder->load(payload, base, limits);
    decoder->decode(*slice, decoder->remaining());
    return slice;
}

}  // namespace muster::trace
