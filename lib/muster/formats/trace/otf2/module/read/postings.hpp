#pragma once

#include <muster/formats/trace/otf2/module/conventions.hpp>
#include <muster/formats/trace/otf2/module/read/job.hpp>
#include <muster/formats/trace/otf2/module/requests.hpp>
#include <muster/trace/matching/series.hpp>
#include <muster/trace/slice.hpp>

namespace muster::formats::otf2 {

/// Numbers one rank's messages and collectives in the order of posting.
///
/// A receive shows its channel only when it completes, and a send may be cancelled later. So a first pass numbers them
/// as they come, and notes those for which that was wrong. Only if there are any is a second pass needed.
class Postings {
public:
    explicit Postings(Job& job);

    /// For each grouped slice in turn.
    void number(trace::Slice& slice);

    [[nodiscard]] bool saw_any() const { return places_ > 0; }
    [[nodiscard]] bool needs_second_pass() const { return !overtaken_.empty() || !cancelled_.empty(); }
    void start_second_pass();

private:
    struct Count {
        std::uint64_t next = 0;
        std::uint64_t latest_place = 0;
    };
    struct Posted {
        trace::Series series;
        std::uint64_t place;

        auto operator<=>(const Posted&) const = default;
    };

    /// True for a send that is known to be cancelled.
    bool visit(trace::Slice& slice, const trace::Event& event, trace::Location location);
    void visit_request(const trace::Event& event, std::uint64_t id, trace::Location location);
    [[nodiscard]] std::uint64_t number_at(const trace::Series& series, std::uint64_t place);
    void withdraw_sends(trace::Slice& slice);

    Job* job_;
    trace::NameId receive_posted_;
    trace::NameId collective_posted_;
    trace::NameId send_completed_;
    trace::NameId request_cancelled_;
    bool is_second_pass_ = false;
    std::uint64_t places_ = 0;
    Requests requests_;
    PagedMap<trace::Series, Count> counts_;
    /// Those that completed after one that was posted later; with their numbers, as far as known.
    PagedMap<Posted, std::uint64_t> overtaken_;
    /// By the places of the sends.
    PagedMap<std::uint64_t, bool> cancelled_;
};

}  // namespace muster::formats::otf2
