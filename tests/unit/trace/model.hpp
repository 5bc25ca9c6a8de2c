#pragma once

// A trace as a plain list, which the library's results are held against.

#include <support/folder.hpp>

#include <muster/formats/trace_files.hpp>

#include <string>
#include <vector>

namespace muster::test {

struct ModelEvent {
    trace::Time time = 0;
    trace::Location location;
    trace::Kind kind = trace::Kind::instant;
    std::string name;
    trace::Rank peer = -1;
    int tag = -1;
    std::int64_t bytes = -1;
    std::string communicator;
    std::uint64_t number = 0;
    std::uint64_t lead = 0;
    int variant = 0;
    /// The one attribute, "note", unless this is empty.
    std::string note;

    bool operator==(const ModelEvent&) const = default;
};

using Model = std::vector<ModelEvent>;

struct ModelShape {
    int ranks = 1;
    int threads = 1;
    int events = 0;
    trace::Time start = 0;
    /// Gaps are up to this long, so a small one makes many ties.
    trace::Time longest_gap = 1;
    /// Some leaves close an outer state, or none.
    bool misnested = false;
};

/// A shape from `pick`.
[[nodiscard]] ModelShape any_shape();
/// In the order of logging. Ranks differ greatly in how much they log, and some log nothing.
[[nodiscard]] Model make_model(const ModelShape& shape, std::uint64_t seed);
/// The total order, by a plain stable sort.
[[nodiscard]] Model sorted(Model model);

/// A raw file for each rank, through the public writer. Returns their paths.
std::vector<std::string> write_logs(const Folder& folder, const Model& model, int ranks, std::size_t block_events,
                                    const std::string& prefix = "rank");

[[nodiscard]] trace::Trace open_paths(const Context& context, const std::vector<std::string>& paths);
/// Writes an ordered native file, and returns `path`.
std::string save(const trace::Trace& trace, const std::string& path);

[[nodiscard]] Model events_of(const trace::Slice& slice, const trace::Definitions& definitions);
[[nodiscard]] Model events_of(const Context& context, trace::Stream& stream, const trace::Definitions& definitions);
[[nodiscard]] Model events_of(const trace::Trace& trace);

/// A context from `pick`: one or more threads, and a budget that may be tiny.
[[nodiscard]] Context any_context();

}  // namespace muster::test
