#include <muster/formats/trace/chrome/read/flow_census.hpp>

#include <map>

namespace muster::formats::chrome {

void FlowCensus::add(trace::NameId name, std::uint64_t id) {
    FlowSummary::Ids& ids = summary_.ids[name];
    ids.least = std::min(ids.least, id);
    ids.most = std::max(ids.most, id);
}

FlowSummary FlowCensus::finish() {
    constexpr std::uint64_t widest = std::uint64_t{1} << 32U;
    // In the order of the names, which is that of the file.
    std::map<trace::NameId, FlowSummary::Ids*> in_order;
    for (auto& [name, ids] : summary_.ids) {
        in_order[name] = &ids;
    }
    for (const auto& [name, ids] : in_order) {
        if (ids->most - ids->least < widest) {
            ids->start = std::exchange(summary_.id_count, summary_.id_count + ids->most - ids->least + 1);
        }
    }
    for (std::optional<Start> before; const Start* start = starts_.next(); before = *start) {
        if (before && before->name == start->name && before->id == start->id) {
            summary_.repeats.resize(starts_.size());
            summary_.repeats[start->ordinal] = true;
        }
    }
    return std::move(summary_);
}

}  // namespace muster::formats::chrome
