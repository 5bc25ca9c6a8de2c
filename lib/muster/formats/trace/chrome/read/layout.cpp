#include <muster/formats/trace/chrome/read/layout.hpp>

#include <muster/base/text/parse.hpp>

#include <fmt/core.h>

namespace muster::formats::chrome {
namespace {

// False if none is left to try.
bool try_next_remedies(const std::set<std::uint32_t>& tangled, Nester::Remedies& remedies) {
    using enum Nester::Remedy;
    bool has_changed = false;
    for (const std::uint32_t track : tangled) {
        Nester::Remedy& remedy = remedies[track];
        has_changed = has_changed || remedy != divided;
        remedy = remedy == none ? begins_first : divided;
    }
    return has_changed;
}

std::string id_text(std::string_view word, const std::string& id) {
    return to_integer(id) ? fmt::format("{} {}", word, id) : id;
}

}  // namespace

Layout lay_out(const Context& context, const Profile& profile) {
    Layout layout;
    while (true) {
        FlowCensus census(context);
        Nester nester(context, profile, layout.remedies, {.census = &census});
        for (RunMerger merger(*profile.store, profile.runs); const Record* record = merger.next();) {
            nester.add(*record);
        }
        nester.finish();
        if (!try_next_remedies(nester.tangled(), layout.remedies)) {
            layout.rows = nester.rows();
            layout.kinds = nester.kinds();
            layout.most_bytes = nester.most_bytes();
            layout.alters_ends = nester.alters_ends();
            layout.flows = census.finish();
            return layout;
        }
    }
}

const trace::LocationInfo* own_location(const Profile& profile, const Nester::Row& row) {
    const auto found = profile.own_tracks.find(row.track);
    return found != profile.own_tracks.end() && row.level == 0 ? &found->second : nullptr;
}

std::string name_of(const Profile& profile, const Nester::Row& row) {
    const std::string& pid = profile.tracks.entries()[row.track].first;
    const std::string& tid = profile.tracks.entries()[row.track].second;
    std::string process = id_text("process", pid);
    if (const auto found = profile.processes.find(pid); found != profile.processes.end()) {
        const Caption& caption = found->second;
        if (!caption.labels.empty()) {
            process = fmt::format("{} ({})", caption.name.empty() ? process : caption.name, caption.labels);
        } else if (!caption.name.empty()) {
            process = to_integer(pid) ? fmt::format("{} {}", caption.name, pid) : caption.name;
        }
    }
    std::string thread =
        tid.starts_with(async_mark) ? std::string(trim("async " + tid.substr(1))) : id_text("thread", tid);
    if (const auto found = profile.threads.find(row.track);
        found != profile.threads.end() && !found->second.name.empty()) {
        thread = found->second.name;
    }
    const std::string name = process.empty() || thread.empty() ? process + thread : process + ": " + thread;
    return row.level == 0 ? name : fmt::format("{} (overlap {})", name, row.level);
}

}  // namespace muster::formats::chrome
