#pragma once

// The payloads of a .mar file's frames, as muster-array(5) lays them out. Decoders throw `Malformed`.

#include <muster/array/source.hpp>
#include <muster/container/frame.hpp>

namespace muster::array {

constexpr container::FrameType file_frame = 16;
constexpr container::FrameType variable_frame = 17;
constexpr container::FrameType directory_frame = 18;
constexpr container::FrameType tile_frame = 19;
/// A tile that the index repeats whole.
constexpr container::FrameType small_tile_frame = 20;
constexpr container::FrameType commit_frame = 21;
constexpr container::FrameType origins_frame = 22;
constexpr container::FrameType last_array_frame = origins_frame;

constexpr std::size_t max_small_tile_size = 96;
constexpr std::int64_t max_tile_size = std::int64_t{1} << 26U;

[[nodiscard]] Bytes encode_file(const Identity& identity, const std::vector<Attribute>& attributes);
void decode_file(ByteReader& reader, Contents& contents);

[[nodiscard]] Bytes encode_variable(const Variable& variable);
[[nodiscard]] MUSTER_INTERNAL Variable decode_variable(ByteReader& reader);

/// Some or all of a field's chunks and holes.
struct Directory {
    std::size_t variable = 0;
    Step step = no_step;
    /// Its chunks have consecutive numbers, one element size and the same origins.
    Field field;
};

[[nodiscard]] Bytes encode_directory(const Directory& directory);
/// `variables` are those defined so far.
[[nodiscard]] MUSTER_INTERNAL Directory decode_directory(ByteReader& reader, const std::vector<Variable>& variables);

/// A record of origins begins with a number. That is 0 if its boxes and ranks follow, or else the number of an earlier
/// record that has them. The files' names end it.
[[nodiscard]] Bytes encode_origin_boxes(const Origins& origins);
[[nodiscard]] Bytes encode_origin_files(const Origins& origins);
/// Gives a file's record of origins by its number, or nothing if that is lost.
using OriginRecords = std::function<std::optional<Bytes>(std::uint64_t)>;
/// Those that the chunk refers to. Empty if they are lost.
[[nodiscard]] Origins decode_origins(const Chunk& chunk, const OriginRecords& records);

/// What comes before a tile's body.
struct TileAddress {
    std::size_t variable = 0;
    Step step = no_step;
    std::int64_t chunk = 0;
    std::int64_t tile = 0;

    bool operator==(const TileAddress&) const = default;
};

[[nodiscard]] Bytes encode_tile_address(const TileAddress& address);
[[nodiscard]] MUSTER_INTERNAL TileAddress decode_tile_address(ByteReader& reader);

void put_step(Bytes& out, Step step);
[[nodiscard]] MUSTER_INTERNAL Step get_step(ByteReader& reader);

/// Ascending steps, encoded as they come.
struct StepList {
    Bytes encoded;
    Step last = 0;

    void add(Step step) { put_signed(encoded, wrapping_subtract(step, std::exchange(last, step))); }
};

[[nodiscard]] Bytes encode_steps(const std::vector<Step>& steps);
[[nodiscard]] std::vector<Step> decode_steps(ByteReader& reader);

}  // namespace muster::array
