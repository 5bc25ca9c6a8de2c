#pragma once

#include <muster/base/bytes.hpp>
#include <muster/formats/trace/otf2/module/library.hpp>
#include <muster/trace/event.hpp>
#include <muster/trace/time.hpp>

#include <vector>

namespace muster::formats::otf2 {

/// An attribute as OTF2 holds it.
struct Field {
    OTF2_AttributeRef id;
    /// The value, widened with zeros.
    std::uint64_t bits;
};

/// An event on its way through the spool.
struct Record {
    trace::Time time = 0;
    trace::Kind kind = trace::Kind::instant;
    /// Of an enter or a leave: its region's id.
    trace::NameId name = 0;
    trace::Detail detail;
    /// Of a message's end: where it stands among the trace's ends and postings, and how far before it was posted.
    std::uint64_t place = 0;
    std::uint64_t posted_before = 0;
    /// Its channel was plain up to it. Otherwise there is no need to look that up again.
    bool may_be_plain = false;
    /// It belongs to a request, whose posting may have been cut off. A leave posts that of a collective.
    bool has_request = false;
    /// It completes a request whose posting is in the trace.
    bool was_posted = false;
    /// Unless it is 0, the place in `record_forms` of the record to write, and all that goes into it.
    std::uint8_t form = 0;
    std::vector<std::uint64_t> values;
    std::vector<Field> fields;

    [[nodiscard]] trace::Time begin() const {
        return wrapping_subtract(
            time, static_cast<trace::Time>(std::min(detail.lead, trace::distance(trace::earliest_time, time))));
    }

    /// Times are stored as steps from `previous`.
    void put(Bytes& out, trace::Time previous) const {
        put_varint(out, std::uint64_t{name} << 8U | (form != 0 ? 128U : 0U) | (may_be_plain ? 64U : 0U) |
                            (has_request ? 32U : 0U) | (fields.empty() ? 0U : 16U) | (was_posted ? 8U : 0U) |
                            static_cast<unsigned>(kind));
        put_varint(out, trace::distance(previous, time));
        if (form != 0) {
            put_varint(out, values.size() << 8U | form);
            for (const std::uint64_t value : values) {
                put_varint(out, value);
            }
        } else if (kind > trace::Kind::instant) {
            for (const std::uint64_t value :
                 {detail.number, zigzag(detail.bytes), detail.lead, zigzag(detail.peer), zigzag(detail.tag),
                  std::uint64_t{detail.communicator} << 8U | detail.variant, place, posted_before}) {
                put_varint(out, value);
            }
        }
        if (!fields.empty()) {
            put_varint(out, fields.size());
            for (const Field& field : fields) {
                put_varint(out, field.id);
                put_varint(out, field.bits);
            }
        }
    }

    /// Becomes the record after this one. The first follows a new `Record`.
    void get_next(ByteReader& in) {
        const std::uint64_t head = in.varint();
        kind = static_cast<trace::Kind>(head & 7U);
        was_posted = (head & 8U) != 0;
        has_request = (head & 32U) != 0;
        may_be_plain = (head & 64U) != 0;
        name = static_cast<trace::NameId>(head >> 8U);
        time = wrapping_add(time, static_cast<trace::Time>(in.varint()));
        form = 0;
        if ((head & 128U) != 0) {
            const std::uint64_t both = in.varint();
            form = static_cast<std::uint8_t>(both);
            values.resize(both >> 8U);
            for (std::uint64_t& value : values) {
                value = in.varint();
            }
        } else if (kind > trace::Kind::instant) {
            detail.number = in.varint();
            detail.bytes = in.signed_varint();
            detail.lead = in.varint();
            detail.peer = static_cast<trace::Rank>(in.signed_varint());
            detail.tag = static_cast<std::int32_t>(in.signed_varint());
            const std::uint64_t both = in.varint();
            detail.communicator = static_cast<trace::CommunicatorId>(both >> 8U);
            detail.variant = static_cast<std::uint8_t>(both);
            place = in.varint();
            posted_before = in.varint();
        }
        fields.resize((head & 16U) != 0 ? in.count() : 0);
        for (Field& field : fields) {
            field.id = static_cast<OTF2_AttributeRef>(in.varint());
            field.bits = in.varint();
        }
    }
};

}  // namespace muster::formats::otf2
