#include <muster/trace/live/job.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/input_list.hpp>

#include <algorithm>
#include <filesystem>

namespace muster::trace::live {
namespace {

// The recorder writes all its threads five times a second, so a new thread's first block is no later than this.
constexpr Seconds settling{0.5};
constexpr Location last_location{.rank = max_rank, .thread = UINT32_MAX};

Instant before(Instant now, Seconds span) { return now - std::chrono::duration_cast<Instant::duration>(span); }

// Where a block ends; or, for one location, its first `most` events.
Cut end_of(const Slice& block, std::size_t most) {
    if (const Run& run = block.runs[0]; block.runs.size() == 1 && run.end - run.begin > most) {
        return {block.events[run.begin + most - 1].time, run.location};
    }
    Cut end(earliest_time, {});
    for (const Run& run : block.runs) {
        end = std::max(end, Cut(block.events[run.end - 1].time, run.location));
    }
    return end;
}

}  // namespace

Job::Job(const Context& context, std::vector<std::string> paths, std::optional<std::uint64_t> expected_ranks)
    : context_(&context),
      expected_ranks_(expected_ranks),
      undecided_(std::move(paths)),
      backlog_(context),
      glossary_(context) {}

void Job::add_log(const std::string& path) {
    if (!known_.insert(path).second) {
        fail(Fault::usage, "{}: is among the inputs twice", path);
    }
    logs_.emplace_back(*context_, path, backlog_, glossary_);
    last_found_ = Instant::clock::now();
}

bool Job::find_logs() {
    const std::size_t known_folders = folders_.size();
    const std::size_t known_logs = logs_.size();
    std::erase_if(undecided_, [&](const std::string& path) {
        const FileStatus::Type type = path == "-" ? FileStatus::Type::other : status_of(path).type;
        if (type == FileStatus::Type::directory) {
            folders_.push_back(path);
        } else if (type != FileStatus::Type::missing) {
            add_log(path);
        }
        return type != FileStatus::Type::missing;
    });
    for (const std::string& folder : folders_) {
        std::vector<std::string> fresh;
        bool has_others = false;
        std::error_code failure;
        for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
            const std::filesystem::path& path = entry.path();
            if (path.extension() != ".mtr") {
                has_others = true;
            } else if (!known_.contains(path) && !path.filename().native().starts_with('.')) {
                fresh.push_back(path);
            }
        }
        if (failure) {
            throw_system_error(folder, "list", failure.value());
        }
        std::ranges::sort(fresh, naturally_before);
        std::ranges::for_each(fresh, [&](const std::string& path) { add_log(path); });
        if (has_others && logs_.empty() && folders_.size() > known_folders) {
            context_->note(folder + ": holds no .mtr file yet; only native logs can be followed");
        }
    }
    return logs_.size() > known_logs;
}

bool Job::read_on() {
    bool has_news = false;
    // Looking last, so that no log that has come meanwhile is missed.
    for (bool has_found = true; has_found; has_news = has_news || has_found) {
        for (Log& log : logs_) {
            const bool has_grown = log.read_on();
            has_news = has_news || has_grown;
            if (!first_loss_) {
                first_loss_ = log.loss();
            }
            if (has_grown && log.loss() && std::ranges::any_of(logs_, &Log::is_open)) {
                context_->note(log.name() + ": is lost from here on; reading on in the other logs");
            }
        }
        has_found = find_logs();
    }
    return has_news;
}

bool Job::has_loss() const {
    return std::ranges::any_of(logs_, [](const Log& log) { return log.loss().has_value(); });
}

std::string Job::missing_ranks() const {
    const std::set<Rank>& ranks = glossary_.ranks;
    const bool is_whole =
        expected_ranks_ ? ranks.size() >= *expected_ranks_ : logs_.size() == 1 && logs_[0].is_ordered();
    const std::uint64_t size = expected_ranks_.value_or(glossary_.definitions.job_size);
    Rank first = 0;
    for (auto rank = ranks.begin(); rank != ranks.end() && *rank == first; ++rank) {
        ++first;
    }
    if (is_whole || std::cmp_greater_equal(first, size)) {
        return "";
    }
    const std::uint64_t others = size - std::min<std::uint64_t>(size, ranks.size() + 1);
    return others == 0 ? fmt::format("rank {} is missing", first)
                       : fmt::format("rank {} and {} more are missing", first, others);
}

std::vector<std::string> Job::absentees() const {
    std::vector<std::string> found;
    for (const std::string& path : undecided_) {
        found.push_back(path + ": has not appeared");
    }
    if (!folders_.empty()) {
        if (const std::string missing = logs_.empty() ? "holds no .mtr file" : missing_ranks(); !missing.empty()) {
            found.push_back(folders_.front() + ": " + missing);
        }
    }
    return found;
}

std::vector<std::string> Job::awaited() const {
    std::vector<std::string> found = absentees();
    for (const Log& log : logs_) {
        if (log.is_open()) {
            found.push_back(log.holdup());
        }
    }
    return found;
}

std::optional<Time> Job::newest_at(Instant when) const {
    const auto after = std::ranges::upper_bound(marks_, when, {}, &Mark::when);
    return after == marks_.begin() ? std::nullopt : std::optional(std::prev(after)->newest);
}

std::optional<Time> Job::horizon(Seconds hold) {
    const Instant now = Instant::clock::now();
    const Instant long_ago = before(now, hold);
    while (marks_.size() > 1 && marks_[1].when <= long_ago) {
        marks_.pop_front();
    }
    const std::optional<Time> overdue = newest_at(long_ago);
    const std::optional<Time> settled = newest_at(before(now, std::min(hold, settling)));
    // An empty optional is less than any time.
    std::optional<Time> horizon = latest_time;
    std::optional<Time> newest;
    const auto wait_for = [&](std::optional<Time> passed, Instant heard) {
        horizon = std::min(horizon, heard > long_ago ? passed : std::max(passed, overdue));
    };
    if (!absentees().empty()) {
        wait_for({}, last_found_);
    }
    for (Log& log : logs_) {
        for (const auto& [location, series] : log.series()) {
            std::optional<Time> passed;
            if (series.through) {
                const Time through = std::max(series.floor, log.corrected(location, *series.through));
                newest = std::max<std::optional<Time>>(newest, through);
                // More may come at that very time.
                passed = through == earliest_time ? std::nullopt : std::optional(through - 1);
            }
            if (log.is_open()) {
                wait_for(passed, series.heard);
            }
        }
        if (log.is_open() && log.series().empty()) {
            wait_for({}, last_found_);
        } else if (log.is_open() && !log.is_ordered()) {
            horizon = std::min(horizon, settled);
        }
    }
    if (newest && (marks_.empty() || marks_.back().newest != *newest)) {
        marks_.push_back({.when = now, .newest = *newest});
    }
    return horizon;
}

void Job::check_overlap(const Log& log, const Segment& segment) {
    auto& stretches = stretches_[segment.location];
    const auto [own, is_new] = stretches.try_emplace(&log, segment.events.front().time, 0);
    own->second.second = segment.events.back().time;
    const auto [first, last] = own->second;
    for (const auto& [other, stretch] : stretches) {
        if (other != &log && (first == stretch.first || (first < stretch.second && stretch.first < last))) {
            throw Error(Fault::conflict,
                        fmt::format("{} and {} both hold rank {}, thread {}, at time {}", other->name(), log.name(),
                                    segment.location.rank, segment.location.thread,
                                    seconds_text(std::max(first, stretch.first))),
                        "leave one out");
        }
    }
}

Slice Job::take(Time horizon) {
    struct Candidate {
        Time first;
        Log* log;
        Location location;
        Series* series;
    };
    std::vector<Candidate> candidates;
    for (Log& log : logs_) {
        for (auto& [location, series] : log.series()) {
            if (series.queue.front) {
                const Time first = series.block ? series.block->first_time()
                                                : log.corrected(location, series.queue.front->header.base);
                candidates.push_back({.first = first, .log = &log, .location = location, .series = &series});
            }
        }
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::first);
    constexpr std::size_t batch_events = std::size_t{1} << 17U;
    const std::size_t share = std::max<std::size_t>(batch_events / (candidates.size() + 1), 64);
    // No further than the block that ends first, since its successor is not at hand.
    Cut cut(horizon, last_location);
    for (const auto& [first, log, location, series] : candidates) {
        if (first <= cut.first && (series->block || log->load(location, *series))) {
            cut = std::min(cut, end_of(*series->block, share));
        }
    }
    std::erase_if(candidates, [&](const Candidate& some) { return some.first > cut.first || !some.series->block; });
    std::vector<Segment> segments;
    for (const Candidate& candidate : candidates) {
        const std::size_t known = segments.size();
        Log::take(*candidate.series, cut, segments);
        for (const Segment& segment : std::span(segments).subspan(known)) {
            check_overlap(*candidate.log, segment);
            glossary_.ranks.insert(segment.location.rank);
        }
    }
    Slice slice = gather(std::move(segments));
    for (const Candidate& candidate : candidates) {
        if (Series& series = *candidate.series; series.block->runs.empty()) {
            series.block.reset();
            series.taken = 0;
            backlog_.pop(series.queue);
        }
    }
    return slice;
}

void Job::conclude(const std::string& why) const {
    const std::string kept = "what was whole has been printed";
    glossary_.runs.report(*context_);
    // The first loss is likely to be the cause of the others.
    if (first_loss_ && !context_->salvage) {
        throw Error(*first_loss_);
    }
    for (const Log& log : logs_) {
        if (const std::optional<Error>& loss = log.loss()) {
            context_->salvage_or_throw(*loss, kept);
        }
    }
    const std::vector<std::string> late = awaited();
    for (const std::string& what : late) {
        const bool counts = !context_->salvage && late.size() > 1;
        const Error error(
            Fault::truncated,
            fmt::format("{}; {}{}", what, why, counts ? fmt::format(" ({} inputs are unfinished)", late.size()) : ""),
            "--timeout sets how long to wait");
        // Without any log there is nothing to salvage.
        if (logs_.empty()) {
            throw Error(error);
        }
        context_->salvage_or_throw(error, kept);
    }
    if (!late.empty()) {
        return;
    }
    if (expected_ranks_ && *expected_ranks_ != glossary_.ranks.size()) {
        fail(Fault::conflict, "{} ranks were expected, and the inputs hold {}", *expected_ranks_,
             glossary_.ranks.size());
    }
    // One rank's own file is no set with gaps.
    if (const std::string missing = missing_ranks(); !missing.empty() && logs_.size() > 1) {
        context_->omit(missing);
    }
}

}  // namespace muster::trace::live
