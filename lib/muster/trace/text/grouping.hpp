#pragma once

// What `stats --by` asks for, and its answer.

#include <muster/trace/text/sheet.hpp>

namespace muster::trace {

struct MUSTER_INTERNAL Grouping {
    enum class Key : std::uint8_t { name, rank, thread, category, site, pair, gpu, step, counter };

    /// From "rank,name". Throws for keys that do not go together.
    [[nodiscard]] static std::vector<Key> parse(std::string_view text);
    [[nodiscard]] bool has(Key key) const { return std::ranges::count(keys, key) > 0; }

    std::vector<Key> keys{Key::name};
    /// Globs. Empty: PyTorch's.
    std::vector<std::string> step_names;
};

/// `trace` has a summary.
[[nodiscard]] MUSTER_INTERNAL Sheet statistics_sheet(const Trace& trace, const Filter& filter,
                                                     const Grouping& grouping);
/// The totals, the sheets of names, ranks, pairs, GPUs and counters, and that of `grouping`. Returns the notes.
MUSTER_INTERNAL std::vector<std::string> print_statistics_json(const Trace& trace, const Filter& filter,
                                                               const Grouping& grouping, OutputFile& output);

}  // namespace muster::trace
