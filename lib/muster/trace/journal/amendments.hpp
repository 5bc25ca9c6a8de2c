#pragma once

#include <muster/trace/journal/layout.hpp>
#include <muster/trace/trace.hpp>

#include <map>
#include <unordered_map>

namespace muster::trace::journal {

/// What a rank has learnt of its messages after it logged them.
class MUSTER_INTERNAL Amendments {
public:
    /// The sends between the withdrawn one and `until` move up. It becomes an instant of this name.
    void withdraw(const Withdrawal& send, Time until, NameId name);
    void add(const LateNumber& late) { numbers_[late.stand_in] = late.number; }

    [[nodiscard]] bool empty() const { return withdrawn_.empty() && numbers_.empty(); }
    /// Each event must pass only once.
    void apply(Slice& slice);
    /// Moves to `later` what `apply` has not reached: the receives that it has not met, and the sends up to `time`.
    void leave_to(Amendments& later, Time time);

private:
    using Channel = std::tuple<std::uint64_t, Rank, std::int32_t>;
    struct Withdrawn {
        Withdrawal send;
        Time until;
        NameId name;
    };
    /// The two ends of each stretch of time in which a channel's numbers are one too high.
    struct Stretches {
        std::vector<Time> starts;
        std::vector<Time> ends;
    };

    void amend_send(Event& event, Detail& detail);

    std::map<Time, Withdrawn> withdrawn_;
    /// Made from those when it is needed.
    std::map<Channel, Stretches> stretches_;
    std::unordered_map<std::uint64_t, std::uint64_t> numbers_;
};

}  // namespace muster::trace::journal
