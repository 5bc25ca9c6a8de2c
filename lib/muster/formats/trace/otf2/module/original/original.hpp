#pragma once

#include <muster/formats/trace/otf2/module/original/contents.hpp>

#include <unordered_map>

namespace muster::formats::otf2 {

/// An archive that a trace was read from, with the words by which events refer to its definitions. Those are its
/// *labels*: a definition's name, or its id if it has none; with "#" and its id if an earlier one of its space has that
/// name too. Definitions are given by their places.
class Original {
public:
    /// What a definition is looked up by.
    using Key = std::uint64_t;

    explicit Original(Contents contents);

    [[nodiscard]] const Contents& contents() const { return contents_; }
    void set_extent(const trace::Extent& extent) { contents_.extent = extent; }
    [[nodiscard]] const Definition& operator[](std::uint64_t place) const { return contents_.definitions[place]; }
    /// Both are empty for `undefined`.
    [[nodiscard]] std::string_view text(std::uint64_t string) const;
    [[nodiscard]] std::string_view name(std::uint64_t place) const;
    [[nodiscard]] std::string label(std::uint64_t place) const;
    /// A label before it is made unique.
    [[nodiscard]] std::string words(std::uint64_t place) const;

    /// Whether events have to give the label of this region or metric, since its key leads to another.
    [[nodiscard]] bool is_rival(std::uint64_t place) const { return is_rival_[place]; }
    /// Of a metric's class or instance.
    [[nodiscard]] std::span<const std::uint64_t> members(std::uint64_t metric) const;
    /// The label of what a metric measures; empty if that is its own location.
    [[nodiscard]] std::string scope(std::uint64_t metric) const;

    [[nodiscard]] std::optional<std::uint32_t> find(Key key) const;
    [[nodiscard]] static Key key_of_label(Space space, std::string_view label);
    [[nodiscard]] static Key key_of_region(std::string_view name);
    [[nodiscard]] static Key key_of_parameter(std::string_view name, std::uint64_t type);
    /// By its first member. Only an instance has a recorder.
    [[nodiscard]] static Key key_of_metric(std::string_view member, std::string_view scope,
                                           std::optional<trace::Location> recorder);

private:
    void index_metric(std::uint32_t place);

    Contents contents_;
    /// How often each has its id added to its label. Twice if a name is like another's label.
    std::vector<std::uint32_t> suffixes_;
    std::vector<bool> is_rival_;
    std::unordered_map<Key, std::uint32_t> places_;
};

}  // namespace muster::formats::otf2
