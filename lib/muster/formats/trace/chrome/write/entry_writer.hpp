#pragma once

#include <muster/formats/trace/chrome/common/tracks.hpp>

namespace muster::formats::chrome {

/// Makes the text of an output, in pieces that may be made side by side.
class EntryWriter {
public:
    /// Times count from `base`.
    EntryWriter(const trace::Definitions& definitions, const Tracks& tracks, trace::Time base);

    /// All that stands before the events, the metadata included.
    [[nodiscard]] std::string head() const;
    /// Of the events from `first` to `end`. `marks` has the track of each event's `Mark`, or 0.
    [[nodiscard]] std::string entries(const trace::Slice& slice, std::span<const std::uint32_t> marks,
                                      std::uint32_t first, std::uint32_t end) const;
    [[nodiscard]] static std::string tail() { return "\n]}\n"; }
    /// Roughly, of an event's text.
    [[nodiscard]] std::size_t size_of(const trace::Slice& slice, const trace::Event& event) const;

private:
    class Line;

    [[nodiscard]] std::string_view fields_of(trace::NameId name) const {
        return {names_.data() + name_starts_[name], names_.data() + name_starts_[name + 1]};
    }

    const trace::Definitions* definitions_;
    const Tracks* tracks_;
    trace::Time base_;
    /// The fields "name" and "cat" of each name, one after the other; and where each starts.
    std::string names_;
    std::vector<std::size_t> name_starts_{0};
    /// A hash of each communicator's key, for arrows that have the same id in every file.
    std::vector<std::uint64_t> communicators_;
};

}  // namespace muster::formats::chrome
