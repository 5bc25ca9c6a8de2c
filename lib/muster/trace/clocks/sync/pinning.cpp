#include <muster/trace/clocks/sync/pinning.hpp>

#include <muster/trace/clocks/sync/digraph.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace muster::trace::sync {
namespace {

// Less is rounded away.
bool is_broken(const ConstraintGroup& group, std::span<const Line> lines) { return group.slack(lines) < -0.5; }

class Pinner {
public:
    Pinner(const Centre& centre, std::vector<bool> pinned) : centre_(&centre), pinned_(std::move(pinned)) {}

    std::vector<Line> run() {
        free_those_that_clash();
        if (std::ranges::none_of(centre_->groups,
                                 [](const ConstraintGroup& one) { return one.sender == one.receiver; })) {
            free_those_that_clash_through_others();
        }
        // Careful rounds free one clock for each knot of broken bounds. The later ones free all, so that it ends soon.
        // Each is a whole fit, which is too dear for thousands of links.
        const int careful_rounds = centre_->groups.size() < 4096 ? 6 : 0;
        for (int round = 0; std::ranges::count(pinned_, true) > 1; ++round) {
            std::vector<Line> lines(centre_->lines.begin(), centre_->lines.end());
            for (std::size_t clock = 0; clock < lines.size(); ++clock) {
                lines[clock] = pinned_[clock] ? centre_->unmoved[clock] : lines[clock];
            }
            std::vector<ConstraintGroup> groups;
            std::ranges::copy_if(centre_->groups, std::back_inserter(groups), [&](const ConstraintGroup& group) {
                return !pinned_[group.sender] || !pinned_[group.receiver];
            });
            if (!groups.empty()) {
                solve(groups, pinned_, lines, true);
            }
            std::erase_if(groups, [&](const ConstraintGroup& group) { return !is_broken(group, lines); });
            if (groups.empty()) {
                return lines;
            }
            if (!free_some(groups, round < careful_rounds)) {
                break;
            }
        }
        return {centre_->lines.begin(), centre_->lines.end()};
    }

private:
    // The anchor has none.
    [[nodiscard]] std::pair<double, double> blame_of(std::size_t clock) const {
        const Line& line = centre_->lines[clock];
        return {clock == centre_->anchor ? -1 : centre_->suspicion[clock],
                std::abs(line.offset - centre_->unmoved[clock].offset) + std::abs(line.tilt)};
    }

    // Pairs of pinned clocks that cannot both be right, the less suspect first, and in the order of those.
    using Clashes = std::multimap<std::pair<double, double>, std::array<std::size_t, 2>>;

    void add_clash(Clashes& clashes, std::size_t a, std::size_t b) const {
        const std::array pair = blame_of(a) > blame_of(b) ? std::array{b, a} : std::array{a, b};
        clashes.emplace(blame_of(pair[0]), pair);
    }

    void settle(const Clashes& clashes) {
        for (const auto& [blame, pair] : clashes) {
            pinned_[pair[1]] = pinned_[pair[1]] && !pinned_[pair[0]];
        }
    }

    void free_those_that_clash() {
        Clashes clashes;
        for (const ConstraintGroup& group : centre_->groups) {
            if (pinned_[group.sender] && pinned_[group.receiver] && is_broken(group, centre_->unmoved)) {
                add_clash(clashes, group.sender, group.receiver);
            }
        }
        settle(clashes);
    }

    // Without drifts, a sender can be put later by as much as its receiver is, plus the slack between them. So shortest
    // ways find the clashes at once, where fits would take a round for each.
    void free_those_that_clash_through_others() {
        std::vector<Arc> arcs;
        for (const ConstraintGroup& group : centre_->groups) {
            arcs.push_back({group.sender, group.receiver, group.slack(centre_->lines)});
        }
        constexpr int most_rounds = 100;
        for (int round = 0; round < most_rounds; ++round) {
            std::vector<Way> moves;
            for (std::size_t clock = 0; clock < pinned_.size(); ++clock) {
                if (pinned_[clock]) {
                    moves.push_back({clock, centre_->unmoved[clock].offset - centre_->lines[clock].offset});
                }
            }
            const std::vector<Way> allowed = ways_to(pinned_.size(), arcs, moves);
            Clashes clashes;
            for (const Way& move : moves) {
                if (allowed[move.end].length < move.length - 0.5) {
                    add_clash(clashes, move.end, allowed[move.end].end);
                }
            }
            if (clashes.empty()) {
                return;
            }
            settle(clashes);
        }
    }

    // False if the broken bounds touch no clock that could be freed.
    bool free_some(std::span<const ConstraintGroup> broken, bool is_careful) {
        std::vector<Arc> arcs;
        for (const ConstraintGroup& group : broken) {
            arcs.insert(arcs.end(), {{group.sender, group.receiver}, {group.receiver, group.sender}});
        }
        const std::vector<std::size_t> knots = strong_components(pinned_.size(), arcs);
        std::map<std::size_t, std::size_t> culprits;
        for (const Arc& arc : arcs) {
            if (const std::size_t clock = arc.from; pinned_[clock] && clock != centre_->anchor) {
                std::size_t& culprit = culprits.try_emplace(is_careful ? knots[clock] : clock, clock).first->second;
                culprit = blame_of(clock) > blame_of(culprit) ? clock : culprit;
            }
        }
        for (const auto& [knot, clock] : culprits) {
            pinned_[clock] = false;
        }
        return !culprits.empty();
    }

    const Centre* centre_;
    std::vector<bool> pinned_;
};

}  // namespace

std::vector<Line> pin_right_clocks(const Centre& centre, std::vector<bool> could_be_right) {
    return Pinner(centre, std::move(could_be_right)).run();
}

}  // namespace muster::trace::sync
