#include <muster/trace/native/block_contents.hpp>

#include <muster/base/fail.hpp>

#include <algorithm>

namespace muster::trace::native {

ByteView FoldedSet::bytes() const {
    ByteView used(bits_);
    while (!used.empty() && used.back() == 0) {
        used = used.first(used.size() - 1);
    }
    return used;
}

bool FoldedSet::meets(ByteView other) const {
    if (other.empty() || other.size() > bits_.size()) {
        malformed("the index has a set of {} bytes", other.size());
    }
    return !std::equal(other.begin(), other.end(), bits_.begin(), [](auto a, auto b) { return (a & b) == 0; });
}

BlockContents BlockContents::of(const Slice& slice, const Summary& summary) {
    BlockContents contents;
    for (std::size_t kind = 0; kind < summary.kinds.size(); ++kind) {
        contents.kinds |= static_cast<std::uint8_t>(static_cast<unsigned>(summary.kinds[kind] > 0) << kind);
    }
    // To set a byte need not wait for the event before, as to set a bit does.
    std::array<bool, FoldedSet::modulus> seen{};
    for (const Event& event : slice.events) {
        seen[event.name % seen.size()] = true;
    }
    for (std::size_t name = 0; name < seen.size(); ++name) {
        if (seen[name]) {
            contents.names.add(name);
        }
    }
    for (const Run& run : slice.runs) {
        contents.ranks.add(static_cast<std::uint64_t>(run.location.rank));
    }
    return contents;
}

BlockContents BlockContents::needed_for(const Window& window, std::size_t name_count) {
    const Window::Only only = window.with_open_states ? Window::Only() : window.only;
    BlockContents needed{.kinds = only.kinds};
    for (std::size_t name = 0; name < (only.names ? name_count : FoldedSet::modulus); ++name) {
        if (!only.names || only.names(static_cast<NameId>(name))) {
            needed.names.add(name);
        }
    }
    const std::vector<RankSet::Interval> all{{.first = 0, .last = max_rank}};
    for (const auto [first, last] : window.ranks.is_all() ? all : window.ranks.intervals()) {
        const std::int64_t end = std::min<std::int64_t>(last, std::int64_t{FoldedSet::modulus} + first);
        for (std::int64_t rank = first; rank <= end; ++rank) {
            needed.ranks.add(static_cast<std::uint64_t>(rank));
        }
    }
    return needed;
}

void BlockContents::put(Bytes& out) const {
    out.push_back(kinds);
    put_blob(out, names.bytes());
    put_blob(out, ranks.bytes());
}

bool BlockContents::meets(ByteReader& stored) const {
    return (kinds & stored.get<std::uint8_t>()) != 0 && names.meets(stored.blob()) && ranks.meets(stored.blob());
}

}  // namespace muster::trace::native
