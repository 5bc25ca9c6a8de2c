#pragma once

#include <muster/base/losses.hpp>
#include <muster/formats/trace/chrome/common/description.hpp>
#include <muster/formats/trace/chrome/read/batch.hpp>
#include <muster/trace/attributes.hpp>

namespace muster::formats::chrome {

/// What the metadata says of a process or a thread.
struct Caption {
    std::string name;
    std::string labels;
    std::int64_t order = INT64_MAX;
};

/// All that one file holds.
struct Profile {
    explicit Profile(std::shared_ptr<BlockStore> blocks) : store(std::move(blocks)) { names.id_of("", ""); }

    /// In the order of the file.
    void add(Batch batch);
    /// A member of the outermost object other than the events. Throws `Malformed`.
    void add_member(std::string_view key, std::string_view json);
    /// For one that is too large to keep.
    void skip_member(std::string_view key);

    std::shared_ptr<BlockStore> store;
    /// For messages.
    std::string file;
    /// The limit for the flows of one time, and the slices that start then inside a begin: they all wait together.
    std::uint64_t most_waiting_bytes = UINT64_MAX;
    std::vector<RecordRun> runs;
    std::uint64_t records = 0;
    PairTable tracks;
    PairTable names;
    std::map<std::string, trace::CommunicatorId, std::less<>> communicators{{"", 0}};

    std::optional<trace::Rank> rank;
    trace::Rank job_size = 0;
    std::optional<trace::Time> base;
    std::string host;
    trace::Attributes attributes;
    Description description;
    /// By pid.
    std::map<std::string, Caption> processes;
    /// By track.
    std::map<std::uint32_t, Caption> threads;
    /// By track: those that we wrote, and that keep their rank and thread.
    std::map<std::uint32_t, trace::LocationInfo> own_tracks;

    std::uint64_t negative_durations = 0;
    Account account;
    Losses losses;
};

}  // namespace muster::formats::chrome
