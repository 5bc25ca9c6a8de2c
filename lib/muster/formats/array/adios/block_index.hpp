#pragma once

// The index of BP3 and BP4, for what ADIOS2 does not pass on: where each block lies, and which rank wrote it.

#include <muster/array/model.hpp>
#include <muster/base/io/input_file.hpp>
#include <muster/formats/array/adios/declarations.hpp>

#include <functional>
#include <map>
#include <optional>

namespace muster::formats::adios {

class BlockIndex {
public:
    struct Place {
        std::uint64_t offset = 0;
        std::uint32_t file = 0;
        bool is_compressed = false;
    };
    /// A variable at a step. Its blocks are in the library's order.
    struct Entry {
        /// In the writer's order of axes. It means nothing unless the variable is a global array.
        array::Coords shape;
        std::vector<Place> places;
        bool has_adios1_transform = false;
        /// ADIOS2 leaves the offset of a string relative to its rank's output, unless that rank is its file's first.
        bool has_relative_offsets = false;
    };
    using Step = std::map<std::string, Entry, std::less<>>;
    using OpenFile = std::function<InputPointer(std::uint32_t number)>;

    BlockIndex(int version, bool has_data_files) : version_(version), has_data_files_(has_data_files) {}

    /// Both take a table with its count and length, and throw `Malformed`.
    void add_groups(ByteView table);
    void add_variables(ByteView table, Declarations& declarations);

    [[nodiscard]] const std::map<array::Step, Step>& steps() const { return steps_; }
    /// Null if there is none.
    [[nodiscard]] const Entry* find(std::string_view variable, array::Step step) const;
    /// Of all ranks at all steps.
    [[nodiscard]] std::size_t group_count() const { return group_count_; }

    /// The most ranks that wrote one step.
    [[nodiscard]] std::size_t writers() const;

    /// By data file and offset, the rank whose output begins there.
    using Ranks = std::map<std::pair<std::uint32_t, std::uint64_t>, std::int64_t>;
    /// Reads a few bytes of data for each rank. Empty if the files do not agree with the index.
    [[nodiscard]] Ranks ranks_at(array::Step step, const OpenFile& open) const;
    /// The rank of each block; empty if one cannot be told. `value` gives that of a block which is a string.
    [[nodiscard]] static std::vector<std::int64_t> writers_of(const Entry& entry, const Ranks& ranks,
                                                              const OpenFile& open,
                                                              const std::function<ByteView(std::size_t)>& value);

private:
    /// What one rank wrote in one step. The index has its offset, but not its file.
    struct Group {
        std::int64_t rank;
        std::uint64_t offset;
    };

    void add_block(const std::string& variable, std::uint8_t type, ByteReader& reader);
    /// Nothing unless a group of this step begins at `offset`.
    [[nodiscard]] std::optional<std::uint64_t> group_size(InputFile& file, std::uint64_t offset,
                                                          array::Step step) const;
    [[nodiscard]] Ranks search(array::Step step, std::uint32_t files, const OpenFile& open, bool in_runs) const;
    [[nodiscard]] bool explains(const Ranks& ranks, array::Step step) const;

    int version_;
    bool has_data_files_;
    std::map<array::Step, Step> steps_;
    std::map<array::Step, std::vector<Group>> groups_;
    std::size_t group_count_ = 0;
    std::uint32_t last_file_ = 0;
};

/// Whether `head` begins as a BP3 file does: with a rank's output, or with the index of those.
[[nodiscard]] bool looks_like_bp3(ByteView head);

}  // namespace muster::formats::adios
