#pragma once

#include <muster/base/threads/backoff.hpp>
#include <muster/trace/live/log.hpp>

#include <deque>

namespace muster::trace::live {

/// The logs of a running job, found as they appear, and their events in the total order.
class Job {
public:
    Job(const Context& context, std::vector<std::string> paths, std::optional<std::uint64_t> expected_ranks);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    [[nodiscard]] const Glossary& glossary() const { return glossary_; }
    [[nodiscard]] bool has_loss() const;
    [[nodiscard]] bool any_writer_lives() const { return std::ranges::any_of(logs_, &Log::writer_lives); }
    /// What is still to come, each with the name of its file or folder. Empty at the end.
    [[nodiscard]] std::vector<std::string> awaited() const;

    /// Reads what has arrived, and says whether there was anything.
    bool read_on();
    /// The time up to which events need wait no longer, if any. A log that is silent gets `hold` to catch up.
    [[nodiscard]] std::optional<Time> horizon(Seconds hold);
    /// The next events up to and with `horizon`, grouped. Empty if there are none.
    [[nodiscard]] Slice take(Time horizon);
    /// Throws, or reports, what has been lost or never came. `why` says why the waiting has ended.
    void conclude(const std::string& why) const;

private:
    /// The latest event that had arrived at some moment.
    struct Mark {
        Instant when;
        Time newest;
    };

    bool find_logs();
    void add_log(const std::string& path);
    [[nodiscard]] std::string missing_ranks() const;
    [[nodiscard]] std::vector<std::string> absentees() const;
    [[nodiscard]] std::optional<Time> newest_at(Instant when) const;
    void check_overlap(const Log& log, const Segment& segment);

    const Context* context_;
    std::optional<std::uint64_t> expected_ranks_;
    /// Names of which it is not yet known whether they are files or folders.
    std::vector<std::string> undecided_;
    std::vector<std::string> folders_;
    std::set<std::string> known_;
    Backlog backlog_;
    Glossary glossary_;
    std::deque<Log> logs_;
    std::optional<Error> first_loss_;
    Instant last_found_ = Instant::clock::now();
    std::deque<Mark> marks_;
    /// The first and last times that each log has had for a location.
    std::map<Location, std::map<const Log*, std::pair<Time, Time>>> stretches_;
};

}  // namespace muster::trace::live
