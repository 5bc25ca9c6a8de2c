#pragma once

#include <muster/formats/trace/mpe/alog/lines.hpp>

namespace muster::formats::alog {

/// `text` as the end of a line can hold it.
[[nodiscard]] std::string on_one_line(std::string_view text);

/// Gives names their event ids as they are needed. Those that came from an ALOG file get the ids that they had.
class EventIds {
public:
    explicit EventIds(const trace::Definitions& definitions);

    /// Of an enter, a leave or an instant.
    [[nodiscard]] std::int32_t of(trace::Kind kind, trace::NameId name);
    /// Whether the name will read back as another.
    [[nodiscard]] bool is_altered(trace::NameId name) const { return known_[name].is_altered; }
    /// Makes states of the names that have no id yet. Returns how many names or colours the header then lacks.
    [[nodiscard]] std::size_t define_the_rest();
    /// Defines all the ids that have been given.
    [[nodiscard]] const Header& header() const { return header_; }
    [[nodiscard]] std::size_t used_count() const { return used_count_; }

private:
    struct Ids {
        /// By kind.
        std::array<std::optional<std::int32_t>, 3> ids;
        std::array<bool, 3> is_used{};
        bool is_altered = false;
    };
    void recall(const std::map<std::string_view, trace::NameId>& names);
    void define(trace::Kind kind, trace::NameId name);
    std::int32_t fresh_id();

    const trace::Definitions* definitions_;
    Header header_;
    std::vector<Ids> known_;
    /// How many meanings each id has.
    std::map<std::int32_t, int> taken_;
    std::size_t used_count_ = 0;
    std::int32_t next_ = 1;
};

}  // namespace muster::formats::alog
