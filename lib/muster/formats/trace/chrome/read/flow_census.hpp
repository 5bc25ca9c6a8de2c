#pragma once

#include <muster/base/memory/record_sorter.hpp>
#include <muster/trace/event.hpp>

#include <unordered_map>

namespace muster::formats::chrome {

/// What has to be known of all a file's flows before any is handed on. Those on our own tracks are not among them.
struct FlowSummary {
    struct Ids {
        std::uint64_t least = UINT64_MAX;
        std::uint64_t most = 0;
        /// Where these start among the ids of the whole file; nothing if they are too far apart to be counted.
        std::optional<std::uint64_t> start;
    };

    /// By name.
    std::unordered_map<trace::NameId, Ids> ids;
    std::uint64_t id_count = 0;
    /// For each start that has a slice, whether its name and id have started before. Empty if none has.
    std::vector<bool> repeats;
};

class FlowCensus {
public:
    explicit FlowCensus(const Context& context) : starts_(context) {}

    void add(trace::NameId name, std::uint64_t id);
    /// Besides that, for a start that has a slice.
    void add_start(trace::NameId name, std::uint64_t id) { starts_.add({name, id, starts_.size()}); }
    [[nodiscard]] FlowSummary finish();

private:
    struct Start {
        std::uint64_t name;
        std::uint64_t id;
        std::uint64_t ordinal;
        auto operator<=>(const Start&) const = default;
    };

    FlowSummary summary_;
    RecordSorter<Start> starts_;
};

}  // namespace muster::formats::chrome
