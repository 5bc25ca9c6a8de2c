#include <muster/trace/codec/block_encoder.hpp>

#include <muster/base/threads/per_thread.hpp>
#include <muster/container/section.hpp>
#include <muster/trace/codec/attribute_shapes.hpp>
#include <muster/trace/codec/block_format.hpp>
#include <muster/trace/codec/predicted_gaps.hpp>

#include <algorithm>

namespace muster::trace {
namespace {

constexpr std::size_t most_events = block::max_events / 8;
constexpr std::size_t most_attribute_bytes = block::max_attribute_bytes / 4;

class Encoder {
public:
    EncodedBlock encode(const Slice& slice, std::span<const Run> runs, int level, Coding coding) {
        EncodedBlock result{.base = latest_time};
        Time last = earliest_time;
        std::size_t count = 0;
        for (const Run& run : runs) {
            result.base = std::min(result.base, slice.events[run.begin].time);
            last = std::max(last, slice.events[run.end - 1].time);
            count += run.end - run.begin;
        }
        for (Bytes& column : columns_) {
            column.clear();
        }
        for (const block::Column column : {block::codes, block::gap_lows, block::gap_highs}) {
            columns_[column].resize(count);
        }
        open_.resize(count + 1);
        by_shape_ = coding == Coding::compact;
        shapes_.begin_block();
        Rank previous_rank = 0;
        std::size_t done = 0;
        for (const Run& run : runs) {
            put_varint(columns_[block::runs], static_cast<std::uint64_t>(run.location.rank - previous_rank));
            put_varint(columns_[block::runs], run.location.thread);
            put_varint(columns_[block::runs], run.end - run.begin);
            previous_rank = run.location.rank;
            encode_run(slice, run, done, result);
            done += run.end - run.begin;
        }

        result.payload.reserve(2 * count + 256);
        put_varint(result.payload, count);
        put_varint(result.payload, distance(result.base, last));
        const bool predicts = coding == Coding::compact && gaps_.encode(slice, runs, result.base);
        put_columns(result.payload, predicts, level);
        return result;
    }

private:
    struct Open {
        std::uint64_t name;
        std::uint32_t event;
    };
    static constexpr std::uint64_t no_name = ~std::uint64_t{0};
    static constexpr std::size_t max_name_size = 5;

    static void put_gaps(Bytes& out, ByteView column, int level) {
        // Gaps are mostly noise, in which a search for repeats finds only false ones.
        level == 1 ? container::put_entropy_section(out, column) : container::put_section(out, column, level);
    }

    void put_columns(Bytes& out, bool predicts, int level) {
        const auto put_all = [&](std::initializer_list<ByteView> columns) {
            for (const ByteView column : columns) {
                container::put_section(out, column, level);
            }
        };
        put_all({columns_[block::runs], columns_[block::codes], columns_[block::names]});
        const std::size_t before_gaps = out.size();
        put_gaps(out, columns_[block::gap_lows], level);
        put_gaps(out, columns_[block::gap_highs], level);
        put_all({columns_[block::gap_rests]});
        if (predicts) {
            predicted_.clear();
            container::put_section(predicted_, gaps_.widths, level);
            container::put_section(predicted_, gaps_.bits, 0);
            // They are slower to read, so they must save a sixteenth.
            predicts = 16 * predicted_.size() < 15 * (out.size() - before_gaps);
        }
        if (predicts) {
            out.resize(before_gaps);
            put_all({{}, {}, {}});
        }
        put_all({columns_[block::fields], columns_[block::numbers], columns_[block::attributes]});
        if (!predicts && shapes_.size == 0) {
            return;
        }
        put_varint(out, predicts ? gaps_.unit : 0);
        put_varint(out, shapes_.size);
        predicts ? out.append(predicted_) : put_all({{}, {}});
        shapes_.put_integers(columns_[block::integers]);
        put_all({shapes_.shapes, shapes_.choices, columns_[block::integers]});
    }

    // Bytes may alias anything, so the loop works on local pointers, which the compiler can keep in registers.
    void encode_run(const Slice& slice, const Run& run, std::size_t done, EncodedBlock& result) {
        const Event* const events = slice.events.data() + run.begin;
        std::uint8_t* const codes = columns_[block::codes].data() + done;
        std::uint8_t* const lows = columns_[block::gap_lows].data() + done;
        std::uint8_t* const highs = columns_[block::gap_highs].data() + done;
        std::uint8_t* names = columns_[block::names].extend(max_name_size * (run.end - run.begin));
        Open* top = open_.data();
        top->name = no_name;
        last_numbers_ = {};
        unmatched_.clear();
        Time previous = result.base;
        for (std::uint32_t at = 0, end = run.end - run.begin; at < end; ++at) {
            const Event event = events[at];
            const std::uint64_t gap = distance(std::exchange(previous, event.time), event.time);
            lows[at] = static_cast<std::uint8_t>(gap);
            highs[at] = static_cast<std::uint8_t>(std::min(gap >> 8U, block::long_gap));
            if (gap >> 8U >= block::long_gap) [[unlikely]] {
                put_varint(columns_[block::gap_rests], (gap >> 8U) - block::long_gap);
            }

            const Kind kind = event.kind();
            bool implied = event.name == 0;
            if (kind == Kind::enter) {
                *++top = {.name = event.name, .event = at};
            } else if (kind == Kind::leave) {
                implied = top->name == event.name;
                if (implied) [[likely]] {
                    --top;
                } else {
                    unmatched_.push_back(at);
                }
            }
            if (!implied) {
                names = store_varint(names, event.name);
            }
            unsigned code = static_cast<unsigned>(kind) | (implied ? block::name_is_implied : 0U);
            if (event.packed > static_cast<std::uint32_t>(Kind::instant)) {
                code |= encode_detail(slice, event, run.location.rank);
            }
            codes[at] = static_cast<std::uint8_t>(code);
        }
        columns_[block::names].resize(static_cast<std::size_t>(names - columns_[block::names].data()));

        for (const Open* open = open_.data() + 1; open <= top; ++open) {
            unmatched_.push_back(open->event);
        }
        std::ranges::sort(unmatched_);
        for (const std::uint32_t at : unmatched_) {
            result.unmatched.add(run.location, slice, events[at]);
        }
    }

    // Returns the bits that it adds to the event's code.
    unsigned encode_detail(const Slice& slice, const Event& event, Rank own) {
        const Kind kind = event.kind();
        const Detail& detail = slice.detail(event);
        if (is_communication(kind)) {
            Bytes& fields = columns_[block::fields];
            std::uint8_t* out = fields.extend(4 * max_varint_size);
            // A message's peer counts from its own rank, so that a stencil looks the same on every rank.
            const std::int64_t origin = is_message(kind) ? own : 0;
            out = store_varint(out, detail.peer < 0 ? 0 : zigzag(detail.peer - origin) + 1);
            out = store_varint(out, detail.tag < 0 ? 0 : static_cast<std::uint64_t>(detail.tag) + 1);
            out = store_varint(out, detail.communicator);
            out = store_varint(out, detail.bytes < 0 ? 0 : static_cast<std::uint64_t>(detail.bytes) + 1);
            fields.resize(static_cast<std::size_t>(out - fields.data()));
        }
        if (kind >= Kind::collective) {
            put(columns_[block::fields], detail.variant);
        }
        if (kind >= Kind::send) {
            std::uint64_t& last = last_numbers_[static_cast<std::size_t>(kind)];
            put_signed(columns_[block::numbers], static_cast<std::int64_t>(detail.number - last));
            last = detail.number;
        }
        if (kind == Kind::collective) {
            put_varint(columns_[block::numbers], detail.lead);
        }
        if (detail.attributes_size == 0) {
            return 0;
        }
        const ByteView attributes = slice.attributes(event);
        by_shape_ ? shapes_.add(event.name, attributes) : put_blob(columns_[block::attributes], attributes);
        return block::has_attributes;
    }

    std::array<Bytes, block::column_count> columns_;
    bool by_shape_ = false;
    ShapeEncoder shapes_;
    GapEncoder gaps_;
    Bytes predicted_;
    Buffer<Open> open_;
    Buffer<std::uint32_t> unmatched_;
    std::array<std::uint64_t, kind_names.size()> last_numbers_{};
};

}  // namespace

EncodedBlock encode_block(const Slice& slice, std::span<const Run> runs, int level, Coding coding) {
    return per_thread<Encoder, Encoder>().encode(slice, runs, level, coding);
}

bool fits_one_block(const Slice& slice) {
    return slice.events.size() <= most_events && slice.attribute_bytes.size() <= most_attribute_bytes;
}

std::vector<Slice> split_for_blocks(const Slice& slice) {
    std::vector<Slice> parts;
    if (fits_one_block(slice)) {
        return parts;
    }
    std::vector<Segment> segments;
    std::size_t attribute_bytes = 0;
    for (const Position at : time_order(slice)) {
        if (segments.size() == most_events / 2 || attribute_bytes > most_attribute_bytes) {
            parts.push_back(gather(std::exchange(segments, {})));
            attribute_bytes = 0;
        }
        const Event& event = slice.events[at.event];
        segments.push_back({.location = slice.runs[at.run].location, .slice = &slice, .events = {&event, 1}});
        attribute_bytes += slice.attributes(event).size();
    }
    parts.push_back(gather(std::move(segments)));
    return parts;
}

}  // namespace muster::trace
