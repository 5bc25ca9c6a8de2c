#pragma once

#include <muster/base/memory/ledger.hpp>
#include <muster/trace/summary.hpp>

#include <map>
#include <unordered_map>

namespace muster::trace::sync {

/// Two readings of different clocks, of which the first cannot truly have been the later.
struct Bound {
    Time sent;
    Time received;
};

/// The bounds from one rank's clock to another's. It keeps those that can be the tightest for some offset and drift:
/// the lower hull of the delays. There is a hull for each of a few stretches, so that a wrong match hides only one.
class Link {
public:
    static constexpr std::size_t stretches = 8;

    Link(Rank from, Rank to, const Extent& span_of_sender) : sender(from), receiver(to), span_(span_of_sender) {}

    void add(Bound bound);
    void compact();
    /// After `compact` they ascend, and so do their stretches.
    [[nodiscard]] std::span<const Bound> bounds() const { return bounds_; }
    /// Whether nothing is too early as the clocks stand.
    [[nodiscard]] bool holds() const {
        return std::ranges::all_of(bounds_, [](const Bound& bound) { return bound.sent <= bound.received; });
    }
    [[nodiscard]] std::size_t stretch_of(const Bound& bound) const;

    Rank sender;
    Rank receiver;

private:
    Extent span_;
    std::vector<Bound> bounds_;
    std::size_t kept_ = 0;
};

class Bounds {
public:
    /// Once the budget has no room for more links, only ranks with few get new ones.
    Bounds(const Context& context, const Summary& summary);

    void add(Rank sender, Rank receiver, Bound bound);
    /// Compacted.
    [[nodiscard]] std::span<const Link> links();
    /// Whether all that was added has found a link.
    [[nodiscard]] bool is_complete() const { return is_complete_; }
    /// Of each rank that has events.
    [[nodiscard]] const std::map<Rank, Extent>& spans() const { return spans_; }

private:
    Claim claim_;
    std::size_t most_links_;
    bool is_complete_ = true;
    std::map<Rank, Extent> spans_;
    std::vector<Link> links_;
    std::unordered_map<std::uint64_t, std::size_t> places_;
    std::unordered_map<Rank, std::pair<unsigned, unsigned>> degrees_;
};

}  // namespace muster::trace::sync
