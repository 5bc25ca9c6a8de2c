#pragma once

#include <muster/formats/trace/viewer/plan.hpp>

namespace muster::formats::chrome {

/// Makes the text of an output, in pieces that may be made side by side.
class EntryWriter {
public:
    struct Texts {
        std::string at_once;
        /// Each with its turn.
        std::vector<std::pair<std::uint64_t, std::string>> deferred;
    };

    /// Times count from `base`.
    EntryWriter(const trace::Definitions& definitions, const viewer::Plan& plan, trace::Time base);

    /// All that stands before the events, the metadata included.
    [[nodiscard]] std::string head() const;
    /// Of the events from `first` to `end`.
    [[nodiscard]] Texts entries(const viewer::Sheet& sheet, std::uint32_t first, std::uint32_t end) const;
    [[nodiscard]] static std::string tail() { return "\n]}\n"; }
    /// Roughly, of an event's text.
    [[nodiscard]] std::size_t size_of(const viewer::Sheet& sheet, std::uint32_t at) const;

private:
    class Line;

    [[nodiscard]] std::string_view fields_of(trace::NameId name) const {
        return {names_.data() + name_starts_[name], names_.data() + name_starts_[name + 1]};
    }

    const trace::Definitions* definitions_;
    const viewer::Plan* plan_;
    trace::Time base_;
    /// The fields "name" and "cat" of each name, one after the other; and where each starts.
    std::string names_;
    std::vector<std::size_t> name_starts_{0};
};

}  // namespace muster::formats::chrome
