#pragma once

// Perfetto sorts by time, keeps the order of the file at one time, and drops an arrow whose end comes before its start.
// So such an end waits for its turn, and with it the rest of its location's events at that time.

#include <muster/base/memory/record_sorter.hpp>
#include <muster/formats/trace/viewer/cue.hpp>

namespace muster::formats::viewer {

/// Finds the turns of events that have to wait for others.
class Turns {
public:
    struct Place {
        trace::Time time;
        trace::Location location;
        Tag tag;
        auto operator<=>(const Place&) const = default;
    };

    explicit Turns(const Context& context) : context_(&context), waits_(context), turns_(context) {}

    /// Does nothing unless they have one time and two locations.
    void wait(const Place& waiter, const Place& awaited);
    /// After the last wait. A circle of waits is broken anywhere.
    void settle();
    /// 0 if the event waits for none. Ask for each, in the order of the tags.
    [[nodiscard]] std::uint64_t take(Tag tag) {
        std::uint64_t turn = 0;
        for (; next_ != nullptr && next_->tag == tag; next_ = turns_.next()) {
            turn = next_->turn;
        }
        return turn;
    }

private:
    struct Wait {
        Place waiter;
        Tag awaited_tag;
        trace::Location awaited_location;
        auto operator<=>(const Wait&) const = default;
    };
    struct Turn {
        Tag tag;
        std::uint64_t turn;
        auto operator<=>(const Turn&) const = default;
    };

    const Context* context_;
    RecordSorter<Wait> waits_;
    RecordSorter<Turn> turns_;
    const Turn* next_ = nullptr;
};

/// Keeps the output of events that have a turn, for the end of the file.
class MUSTER_INTERNAL Deferred {
public:
    explicit Deferred(const Context& context) : bytes_(context), pieces_(context) {}

    void add(std::uint64_t turn, ByteView bytes);
    /// Appends the next piece: by turn, and then as they came. False at the end.
    [[nodiscard]] bool take(std::string& out);

private:
    struct Piece {
        std::uint64_t turn;
        std::uint64_t offset;
        std::uint64_t size;
        auto operator<=>(const Piece&) const = default;
    };

    Store bytes_;
    RecordSorter<Piece> pieces_;
};

}  // namespace muster::formats::viewer
