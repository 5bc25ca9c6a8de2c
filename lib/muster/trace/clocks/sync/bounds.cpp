#include <muster/trace/clocks/sync/bounds.hpp>

#include <muster/base/wide.hpp>

#include <algorithm>

namespace muster::trace::sync {
namespace {

// With what the fit makes of it.
constexpr std::size_t link_bytes = 4096;

bool lies_below_line(const Bound& first, const Bound& middle, const Bound& last) {
    const auto run = [&](const Bound& bound) {
        return static_cast<long double>(bound.sent) - static_cast<long double>(first.sent);
    };
    const auto rise = [&](const Bound& bound) {
        return static_cast<long double>(bound.received) - static_cast<long double>(first.received) - run(bound);
    };
    return rise(middle) * run(last) < rise(last) * run(middle);
}

}  // namespace

std::size_t Link::stretch_of(const Bound& bound) const {
    return distance(span_.first, std::clamp(bound.sent, span_.first, span_.last)) /
           (distance(span_.first, span_.last) / stretches + 1);
}

void Link::add(Bound bound) {
    bounds_.push_back(bound);
    if (bounds_.size() > 2 * kept_ + 16) {
        compact();
    }
}

void Link::compact() {
    const auto earlier = [](const Bound& a, const Bound& b) {
        return std::tie(a.sent, a.received) < std::tie(b.sent, b.received);
    };
    if (!std::ranges::is_sorted(bounds_, earlier)) {
        std::ranges::sort(bounds_, earlier);
    }
    kept_ = 0;
    std::size_t hull = 0;
    std::size_t stretch = stretches;
    for (const Bound bound : bounds_) {
        if (const std::size_t own = stretch_of(bound); std::exchange(stretch, own) != own) {
            hull = kept_;
        } else if (bound.sent == bounds_[kept_ - 1].sent) {
            continue;
        }
        while (kept_ >= hull + 2 && !lies_below_line(bounds_[kept_ - 2], bounds_[kept_ - 1], bound)) {
            --kept_;
        }
        bounds_[kept_++] = bound;
    }
    bounds_.resize(kept_);
}

Bounds::Bounds(const Context& context, const Summary& summary)
    : claim_(context), most_links_(claim_.room() / 2 / link_bytes) {
    for (const auto& [location, extent] : summary.locations) {
        spans_[location.rank].include(extent);
    }
}

void Bounds::add(Rank sender, Rank receiver, Bound bound) {
    constexpr unsigned few_links = 8;
    if (sender == receiver) {
        return;
    }
    const std::uint64_t pair = static_cast<std::uint64_t>(sender) << 32U | static_cast<std::uint32_t>(receiver);
    auto place = places_.find(pair);
    if (place == places_.end()) {
        unsigned& outgoing = degrees_[sender].first;
        unsigned& incoming = degrees_[receiver].second;
        if (links_.size() >= most_links_ && std::min(outgoing, incoming) >= few_links) {
            is_complete_ = false;
            return;
        }
        ++outgoing;
        ++incoming;
        place = places_.emplace(pair, links_.size()).first;
        links_.emplace_back(sender, receiver, spans_.at(sender));
        claim_.hold(std::min(links_.size(), most_links_) * link_bytes);
    }
    links_[place->second].add(bound);
}

std::span<const Link> Bounds::links() {
    std::ranges::for_each(links_, &Link::compact);
    return links_;
}

}  // namespace muster::trace::sync
