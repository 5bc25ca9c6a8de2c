#pragma once

#include <muster/formats/trace/otf2/module/conventions.hpp>
#include <muster/formats/trace/otf2/module/read/job.hpp>
#include <muster/formats/trace/otf2/module/requests.hpp>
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
    [[nodiscard]] bool needs_second_pass() const { return has_overtaken_ || !cancelled_.empty(); }
    void start_second_pass();

private:
    struct Series {
        std::uint64_t next = 0;
        std::uint64_t latest_place = 0;
        /// The places of those that completed after one that was posted later; and their numbers, as far as known.
        std::vector<std::uint64_t> overtaken;
        std::vector<std::uint64_t> their_numbers;
    };

    /// True for a send that is known to be cancelled.
    bool visit(trace::Slice& slice, const trace::Event& event, std::uint32_t thread);
    void visit_request(const trace::Event& event, std::uint64_t id, std::uint32_t thread);
    [[nodiscard]] std::uint64_t number_at(Series& series, std::uint64_t place);
    void withdraw_sends(trace::Slice& slice);

    Job* job_;
    trace::NameId receive_posted_;
    trace::NameId collective_posted_;
    trace::NameId send_completed_;
    trace::NameId request_cancelled_;
    bool is_second_pass_ = false;
    bool has_overtaken_ = false;
    std::uint64_t places_ = 0;
    Requests requests_;
    BySeries<Series> series_;
    std::set<std::uint64_t> cancelled_;
};

}  // namespace muster::formats::otf2
