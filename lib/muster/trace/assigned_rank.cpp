#include <muster/trace/assigned_rank.hpp>

#include <muster/base/fail.hpp>

namespace muster::trace {
namespace {

class Renumbered : public Source {
public:
    Renumbered(std::unique_ptr<Source> inner, Rank rank) : inner_(std::move(inner)), rank_(rank) {}

    std::vector<Lane> lanes(const Window& window) override {
        Window all_ranks = window;
        all_ranks.ranks = {};
        std::vector<Lane> lanes = inner_->lanes(all_ranks);
        for (Lane& lane : lanes) {
            lane.open = [open = std::move(lane.open), rank = rank_](std::size_t events) {
                return transform(open(events), [rank](Slice& slice) {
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
};

}  // namespace

void assign_rank(Part& part, Rank rank) {
    Definitions& definitions = part.definitions;
    for (const Summary::OfLocation& entry : part.summary->locations) {
        definitions.locations.push_back({.location = entry.location});
    }
    if (const std::vector<Rank> ranks = ranks_of(definitions); ranks.size() > 1) {
        fail(Fault::usage, "{}: holds {} ranks, and --as-rank is for a file of one", part.name, ranks.size());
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
    part.source = std::make_unique<Renumbered>(std::move(part.source), rank);
    part.is_read_only = true;
}

}  // namespace muster::trace
