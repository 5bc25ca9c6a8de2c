#include <muster/trace/codec/predicted_gaps.hpp>

#include <muster/base/fail.hpp>

#include <algorithm>
#include <numeric>

namespace muster::trace {
namespace {

constexpr unsigned word_bits = 32;

unsigned width_of(std::uint64_t value) { return 64U - static_cast<unsigned>(std::countl_zero(value)); }

std::uint64_t low_bits(std::uint64_t value, unsigned count) { return value & ((std::uint64_t{1} << count) - 1); }

// Many tools count in microseconds.
std::uint64_t common_unit(const Slice& slice, std::span<const Run> runs, Time base) {
    std::uint64_t unit = 0;
    for (const Run& run : runs) {
        for (const Event& event : slice.events_of(run)) {
            if (const std::uint64_t since = distance(base, event.time); unit == 0 || since % unit != 0) {
                unit = std::gcd(unit, since);
            }
            if (unit == 1) {
                return 1;
            }
        }
    }
    return std::max<std::uint64_t>(unit, 1);
}

}  // namespace

inline std::uint64_t GapHistory::Recent::prediction() const {
    return std::max(std::min(gaps[0], gaps[1]), std::min(std::max(gaps[0], gaps[1]), gaps[2]));
}

inline void GapHistory::Recent::add(std::uint64_t gap) {
    const auto kept = static_cast<std::uint32_t>(std::min<std::uint64_t>(gap, UINT32_MAX));
    const bool is_first = (gaps[0] | gaps[1] | gaps[2]) == 0;
    gaps = {kept, is_first ? kept : gaps[0], is_first ? kept : gaps[1]};
}

constexpr std::size_t pairs_of_events = 4093;

void GapHistory::begin_block() { pairs_.assign(pairs_of_events, {}); }

inline GapHistory::Recent& GapHistory::before(const Event& event) {
    constexpr std::uint64_t spread = 1021;
    const std::uint64_t own = kind_names.size() * event.name + static_cast<std::uint64_t>(event.kind());
    return pairs_[(spread * std::exchange(previous_, own) + own) % pairs_of_events];
}

// Of at most a word.
inline void GapEncoder::put_bits(std::uint64_t value, unsigned count) {
    held_ |= low_bits(value, count) << held_count_;
    held_count_ += count;
    if (held_count_ >= word_bits) {
        put(bits, static_cast<std::uint32_t>(held_));
        held_ >>= word_bits;
        held_count_ -= word_bits;
    }
}

bool GapEncoder::encode(const Slice& slice, std::span<const Run> runs, Time base) {
    // Beside the work on attributes, a longer trial costs nothing.
    const std::size_t trial = slice.attribute_bytes.empty() ? 768 : 4096;
    unit = common_unit(slice, runs, base);
    widths.clear();
    bits.clear();
    held_ = held_count_ = 0;
    history_.begin_block();
    std::int64_t saved_bits = 0;
    for (const Run& run : runs) {
        history_.begin_run();
        Time previous = base;
        for (const Event& event : slice.events_of(run)) {
            if (widths.size() == trial && saved_bits <= 0) {
                return false;
            }
            const std::uint64_t nanoseconds = distance(std::exchange(previous, event.time), event.time);
            const std::uint64_t gap = unit == 1 ? nanoseconds : nanoseconds / unit;
            GapHistory::Recent& recent = history_.before(event);
            const std::uint64_t miss = zigzag(static_cast<std::int64_t>(gap - recent.prediction()));
            recent.add(gap);

            const unsigned width = width_of(miss);
            widths.push_back(static_cast<std::uint8_t>(width));
            // The highest bit is known to be 1.
            const unsigned stored = std::max(width, 1U) - 1;
            put_bits(miss, std::min(stored, word_bits));
            if (stored > word_bits) [[unlikely]] {
                put_bits(miss >> word_bits, stored - word_bits);
            }
            saved_bits += std::int64_t{width_of(nanoseconds)} - std::int64_t{width};
        }
    }
    put_bits(0, word_bits - 1);
    return saved_bits > 0;
}

void GapDecoder::begin_block(std::uint64_t unit, ByteReader& widths, ByteReader& bits) {
    history_.begin_block();
    unit_ = unit;
    widths_ = &widths;
    bits_ = &bits;
    held_ = held_count_ = 0;
}

// Of at most a word.
inline std::uint64_t GapDecoder::get_bits(unsigned count) {
    if (held_count_ < count) {
        held_ |= std::uint64_t{bits_->get<std::uint32_t>()} << held_count_;
        held_count_ += word_bits;
    }
    held_count_ -= count;
    return low_bits(std::exchange(held_, held_ >> count), count);
}

void GapDecoder::set_times(std::span<Event> events, Time from, Time last) {
    const std::uint8_t* widths = widths_->bytes(events.size()).data();
    for (Event& event : events) {
        const unsigned width = *widths++;
        if (width > 2 * word_bits) [[unlikely]] {
            malformed("a gap has {} bits", width);
        }
        const unsigned stored = std::max(width, 1U) - 1;
        std::uint64_t miss = static_cast<std::uint64_t>(width > 0) << stored | get_bits(std::min(stored, word_bits));
        if (stored > word_bits) [[unlikely]] {
            miss |= get_bits(stored - word_bits) << word_bits;
        }
        GapHistory::Recent& recent = history_.before(event);
        const std::uint64_t gap = recent.prediction() + static_cast<std::uint64_t>(unzigzag(miss));
        recent.add(gap);
        std::uint64_t nanoseconds = 0;
        if (__builtin_mul_overflow(gap, unit_, &nanoseconds) || nanoseconds > distance(from, last)) [[unlikely]] {
            malformed("an event lies outside its block's time range");
        }
        event.time = from = wrapping_add(from, static_cast<Time>(nanoseconds));
    }
}

}  // namespace muster::trace
