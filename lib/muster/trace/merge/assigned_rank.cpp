#include <muster/trace/merge/assigned_rank.hpp>

#include <muster/base/fail.hpp>

namespace muster::trace {
namespace {

class Renumbered : public Source {
public:
    Renumbered(std::unique_ptr<Source> inner, Rank rank, std::uint64_t flow_change)
        : inner_(std::move(inner)), rank_(rank), flow_change_(flow_change) {}

    std::vector<Lane> lanes(const Window& window) override {
        Window all_ranks = window;
        all_ranks.ranks = {};
        std::vector<Lane> lanes = inner_->lanes(all_ranks);
        for (Lane& lane : lanes) {
            lane.open = [open = std::move(lane.open), rank = rank_, change = flow_change_](std::size_t events) {
                return transform(open(events), [rank, change](Slice& slice) {
                    for (const Event& event : slice.events) {
                        if (event.kind() == Kind::flow && event.detail_number() != 0) {
                            slice.details[event.detail_number() - 1].number += change;
                        }
                    }
                    for (Run& run : slice.runs) {
                        run.location.rank = rank;
                    }
                });
            };
        }
        return lanes;
    }

private:
    std::unique_ptr<Source> inner_;
    Rank rank_;
    std::uint64_t flow_change_;
};

Bytes with_move_noted(ByteView attributes, Rank from, Rank to) {
    Attributes noted;
    for (AttributeReader reader(attributes); reader.next();) {
        const bool is_by_rank = reader.key().find(by_rank_tag) != std::string_view::npos;
        noted.add(is_by_rank ? fmt::format("{},{}={}", reader.key(), from, to) : std::string(reader.key()),
                  reader.value());
    }
    return Bytes(noted.bytes());
}

}  // namespace

void assign_rank(Part& part, Rank rank) {
    Definitions& definitions = part.definitions;
    for (const Summary::OfLocation& entry : part.summary->locations) {
        definitions.locations.push_back({.location = entry.location});
    }
    const std::vector<Rank> ranks = ranks_of(definitions);
    if (ranks.size() > 1) {
        fail(Fault::usage, "{}: holds {} ranks, and --as-rank is for a file of one", part.name, ranks.size());
    }
    if (!ranks.empty() && ranks.front() != rank) {
        definitions.attributes = with_move_noted(definitions.attributes, ranks.front(), rank);
    }
    for (LocationInfo& info : definitions.locations) {
        info.location.rank = rank;
    }
    for (Correction& correction : definitions.corrections) {
        correction.rank = rank;
    }
    for (Summary::OfLocation& entry : part.summary->locations) {
        entry.location.rank = rank;
    }
    // A converted profile's flows are its own, and count from its rank. A job's own log shares them with other ranks.
    const std::int64_t step = part.is_merged && !ranks.empty() ? rank - ranks.front() : 0;
    part.source =
        std::make_unique<Renumbered>(std::move(part.source), rank, static_cast<std::uint64_t>(step) * flows_of_a_rank);
    part.is_read_only = true;
    part.states_job = false;
}

}  // namespace muster::trace
