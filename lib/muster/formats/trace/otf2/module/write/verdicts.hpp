#pragma once

#include <muster/formats/trace/otf2/module/write/draft.hpp>

namespace muster::formats::otf2 {

/// What has to be done at one end of a message, so that readers who count pair it as its number does. An end without a
/// verdict is written as it is.
struct Verdict {
    /// In the order in which one end gets them.
    enum class Action : std::uint8_t {
        /// First post `request`, for a receive that this one overtakes.
        post,
        /// No message record can stand here.
        stand_in,
        /// Complete `request`, in place of any of its own.
        complete,
        /// Make it a blocking receive, since its own request was posted out of turn.
        block
    };

    /// The end's `Record::place`.
    std::uint64_t place = 0;
    std::uint64_t request = 0;
    Action action = Action::stand_in;

    void put(Bytes& out) const {
        put_varint(out, place << 2U | static_cast<unsigned>(action));
        put_varint(out, request);
    }
    [[nodiscard]] static Verdict get(ByteReader& in) {
        const std::uint64_t head = in.varint();
        return {.place = head >> 2U, .request = in.varint(), .action = static_cast<Action>(head & 3U)};
    }
};

/// Fills in `Track::verdicts` for the channels that the draft's `Pairing` does not know to be plain, by sorting their
/// ends.
void judge_other_channels(Draft& draft);

}  // namespace muster::formats::otf2
