#pragma once

#include <muster/array/native/records.hpp>
#include <muster/container/entry_sorter.hpp>

#include <map>

namespace muster::array {

/// The first part of an index key.
enum IndexTable : std::uint8_t { file_table, variable_table, steps_table, field_table, origins_table };
/// In `steps_table`, stands for the file rather than a variable.
constexpr std::int64_t whole_file = -1;
/// In `field_table`, takes the place of a chunk's number in the keys of directories.
constexpr std::int64_t directory_part = -1;

[[nodiscard]] container::IndexKey key_of(const TileAddress& address);
/// The index's value for a tile, from a reader of its body.
[[nodiscard]] Bytes tile_entry(container::FrameType type, ByteReader reader, const container::FrameRef& ref);
[[nodiscard]] Bytes origins_entry(const container::FrameRef& ref);

/// Makes the index of a .mar file from its frames: as they are written, or to check the stored one.
class MUSTER_INTERNAL Catalogue {
public:
    explicit Catalogue(const Context& context) : entries_(context) {}

    /// Throws `Malformed` if the frame breaks the format's rules.
    void add(container::FrameType type, ByteView payload, const container::FrameRef& ref);

    [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
    /// The number that the field's next chunk must have.
    [[nodiscard]] std::int64_t next_chunk(std::size_t variable, Step step) const;
    /// The index of all that has been committed. It ends the catalogue's use.
    [[nodiscard]] container::EntrySorter& finish();

private:
    using FieldKey = std::pair<std::size_t, Step>;
    struct Tally {
        std::int64_t directories = 0;
        std::int64_t chunks = 0;
    };

    void add_directory(ByteView record);
    void add_tile(container::FrameType type, ByteView payload, const container::FrameRef& ref);
    void commit(Step step);

    bool has_file_record_ = false;
    std::vector<Variable> variables_;
    StepList steps_;
    std::vector<StepList> variable_steps_;
    container::EntrySorter entries_;
    std::vector<FieldKey> pending_fields_;
    std::map<FieldKey, Tally> tallies_;
    std::uint64_t tiles_due_ = 0;
    std::int64_t origins_ = 0;
};

}  // namespace muster::array
