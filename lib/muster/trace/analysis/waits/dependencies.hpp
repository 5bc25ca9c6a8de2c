#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/analysis/waits/history.hpp>

namespace muster::trace::waits {

/// The time in which a call can wait.
struct CallSpan {
    Time from = 0;
    Time to = 0;
    LineId line = 0;
    ActivityId activity = 0;
};

/// The start of a call that others may wait for.
struct Posting {
    Time time = earliest_time;
    LineId line = 0;
};

/// Gathers what calls have waited for, in any order, and makes the lines' waits of that.
class Dependencies {
public:
    explicit Dependencies(const Context& context) : context_(&context), all_(context) {}

    /// It counts only if the partner came during the call.
    void add(const CallSpan& call, const Posting& partner, WaitKind kind) {
        if (call.from < partner.time && partner.time <= call.to && partner.line != call.line) {
            all_.add({call.from, partner.time, call.line, partner.line, call.activity,
                      static_cast<std::uint32_t>(kind) & 3U, 0});
        }
    }
    /// For a partner that MPI's rules do not make a call wait for, though its library may. That shows if the call,
    /// which could have gone on at `ready`, has stayed for much longer than the partner's own call then takes.
    void add_if_held(const CallSpan& call, Time ready, const CallSpan& partner, WaitKind kind) {
        constexpr std::uint64_t least_stay = 100'000;
        ready = std::max(ready, call.from);
        if (ready < partner.from && distance(ready, partner.from) > least_stay &&
            distance(ready, partner.from) / 2 > distance(partner.from, partner.to)) {
            add(call, {partner.from, partner.line}, kind);
        }
    }
    /// For each member of a collective in which all have met when `last` came. `group` stands for its members, and
    /// is not 0.
    void add_meeting(const CallSpan& call, const Posting& last, std::uint32_t group) {
        all_.add({call.from, last.time, call.line, last.line, call.activity,
                  static_cast<std::uint32_t>(WaitKind::collective), group & 0x3FFF'FFFFU});
    }

    /// A call that waits for several partners has one wait, for the last of them.
    void make_waits(History& history);

private:
    struct Dependency {
        Time start;
        Time end;
        LineId line;
        LineId partner;
        ActivityId call;
        std::uint32_t kind : 2;
        std::uint32_t group : 30;

        bool operator<(const Dependency& other) const {
            return start != other.start ? start < other.start
                                        : std::tuple(line, other.end, +kind, partner, +group) <
                                              std::tuple(other.line, end, +other.kind, other.partner, +other.group);
        }
    };

    const Context* context_;
    RecordSorter<Dependency> all_;
};

}  // namespace muster::trace::waits
