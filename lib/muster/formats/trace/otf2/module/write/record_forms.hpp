#pragma once

#include <muster/formats/trace/otf2/module/instants.hpp>

#include <span>
#include <vector>

namespace muster::formats::otf2 {

/// A kind of record whose fields are settled as its event comes, and are written from a list of numbers.
struct RecordForm {
    struct Slot {
        FieldType type;
        bool is_signed;
        /// As a number of that list. Those of an unsigned field lie below it.
        std::uint64_t undefined;
    };

    /// Of the instants that become such a record, if any do.
    std::string_view name;
    std::vector<Slot> slots;
    OTF2_ErrorCode (*write)(OTF2_EvtWriter*, OTF2_AttributeList*, OTF2_TimeStamp, std::span<const std::uint64_t>);
};

/// The first places in `record_forms`. Their numbers are libotf2's arguments, but for those of three.
enum class Form : std::uint8_t {
    none,
    /// Its id, and then the type and the bits of each value.
    metric,
    /// How long it took.
    buffer_flush,
    /// The strings of the program and of its arguments.
    program_begin,
    context_enter,
    context_leave,
    string_parameter,
    signed_parameter,
    unsigned_parameter
};

[[nodiscard]] const std::vector<RecordForm>& record_forms();

}  // namespace muster::formats::otf2
