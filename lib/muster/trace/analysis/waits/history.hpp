#pragma once

#include <muster/base/memory/paged_vector.hpp>
#include <muster/trace/analysis/activities.hpp>
#include <muster/trace/time.hpp>

#include <deque>

namespace muster::trace::waits {

/// A place in `History::lines`.
using LineId = std::uint32_t;

/// A time in which a thread does one thing. It lasts until the next begins.
struct [[gnu::packed]] Stretch {
    Time start;
    ActivityId activity : 31;
    /// It is in MPI, or holds a message or a collective.
    ActivityId communicates : 1;
};

enum class WaitKind : std::uint8_t { late_sender, late_receiver, collective };
constexpr std::array<const char*, 3> wait_kind_names{"late_sender", "late_receiver", "collective"};

/// It ends when its partner begins the call that it waits for.
struct Wait {
    Time start = 0;
    Time end = 0;
    /// When the two were last together before it.
    Time since = 0;
    LineId partner = 0;
    ActivityId call = 0;
    /// For `Blame`: the sum of the rates, and the number, of the runs of waits that begin with this one.
    double ending_rate = 0;
    std::uint32_t ending_runs = 0;
    WaitKind kind = WaitKind::late_sender;
};

/// What one thread has done; or for NCCL, one rank's GPU.
struct Line {
    Line(PagePool& pool, Location own) : location(own), stretches(pool), waits(pool) {}

    /// It leaves out one that takes no time.
    void add(Time from, Time to, ActivityId activity, bool is_communication) {
        if (to > from) {
            stretches.push_back({from, activity & 0x7FFF'FFFFU, is_communication ? 1U : 0U});
        }
    }

    Location location;
    /// After start-up, and before shut-down.
    Time begin = 0;
    Time end = 0;
    /// Only such lines count.
    bool communicates = false;
    bool is_gpu = false;
    PagedVector<Stretch> stretches;
    /// They ascend, and do not overlap.
    PagedVector<Wait> waits;
};

struct History {
    explicit History(const Trace& trace)
        : pool(trace.context()), activities(trace), quota_(trace.context(), "threads", 2048) {}

    LineId add_line(Location location) {
        quota_.require(lines.size() + 1);
        lines.emplace_back(pool, location);
        return static_cast<LineId>(lines.size() - 1);
    }
    /// Of the lines that count.
    [[nodiscard]] Extent run() const {
        Extent all;
        for (const Line& line : lines) {
            all.include(line.communicates ? Extent{1, line.begin, line.end} : Extent());
        }
        return all;
    }

    PagePool pool;
    Activities activities;
    std::deque<Line> lines;

private:
    Quota quota_;
};

}  // namespace muster::trace::waits
