#pragma once

#include <muster/trace/trace.hpp>

namespace muster::trace {

enum class Fate : std::uint8_t {
    running,
    /// It has left MPI in good order.
    finished,
    /// Of a signal that it brought on itself.
    crashed,
    aborted,
    /// Without MPI_Finalize.
    exited,
    killed,
    /// Its log breaks off, and does not say why.
    cut,
    /// MPI_Pcontrol has turned its logging off.
    paused,
    missing,
};
constexpr std::array<std::string_view, 9> fate_names{"running", "finished", "crashed", "aborted", "exited",
                                                     "killed",  "cut",      "paused",  "missing"};

/// In ascending order. Thousands of ranks may wait for the same thousands.
using SharedRanks = std::shared_ptr<const std::vector<Rank>>;

/// A message's other end, tag and communicator, as far as they are known.
struct Envelope {
    Rank peer = unknown;
    std::int32_t tag = unknown;
    CommunicatorId communicator = 0;
};

/// Where a rank is at the end of its log.
struct Standing {
    Rank rank = 0;
    Fate fate = Fate::missing;
    /// The signal's name, or the exit status.
    std::string cause;

    /// The call that it is in; or outside MPI, the last that it was in. 0 if there is none.
    NameId call = 0;
    bool is_in_call = false;
    std::string site;
    std::string function;
    /// From the call's start, or outside MPI from its end, until the rank was last alive.
    Time since = 0;
    Time until = 0;

    /// It may hold the rank itself, for a receive from any source. Null if it waits for nobody.
    SharedRanks waits_for;
    /// One of them would do.
    bool waits_for_any = false;
    /// Its call has partners, and all have posted their part. It then waits at most for them to come back into MPI.
    bool has_partners = false;
    /// Of the first thing that it waits for.
    Envelope awaited;
    /// A message that it has been sent instead, by a rank that it waits for.
    std::optional<Envelope> unreceived;

    [[nodiscard]] std::uint64_t duration() const { return static_cast<std::uint64_t>(until) - since; }
};

/// One for each rank of the job, in ascending order. `is_whole`: no input breaks off.
[[nodiscard]] std::vector<Standing> standings_of(const Trace& trace, bool is_whole);

}  // namespace muster::trace
