#pragma once

// The layout of CLOG2's records. muster-trace-formats(7) says what they become.

#include <muster/formats/trace/mpe/fields.hpp>

#include <array>

namespace muster::formats::clog2 {

enum class Type : std::int32_t {
    end_log,
    end_block,
    state_def,
    event_def,
    const_def,
    bare,
    cargo,
    message,
    collective,
    comm,
    source_location,
    time_shift
};
constexpr std::array<std::uint8_t, 12> record_sizes{24, 24, 136, 128, 64, 32, 64, 48, 40, 72, 72, 32};
constexpr std::size_t header_size = 24;
constexpr std::size_t largest_record = 136;
constexpr std::size_t preamble_size = 1024;
constexpr std::size_t table_row_size = 40;

constexpr std::size_t cargo_size = 32;
constexpr std::size_t colour_size = 24;
constexpr std::size_t name_size = 32;
constexpr std::size_t format_size = 40;
constexpr std::size_t host_size = 20;

constexpr std::int32_t send_event = -101;
constexpr std::int32_t recv_event = -102;
constexpr std::int32_t world_id = 0;

/// The name of the instants that such records become.
constexpr std::string_view source_location_name = "source location";
/// The attribute of a state or a point event that was logged on another communicator than the world: that one's key.
constexpr std::string_view communicator_key = "communicator";

enum class CommAction : std::int32_t {
    world = 0,
    self = 1,
    freed = 10,
    intra = 100,
    local_group = 101,
    remote_group = 102,
    inter = 1000
};

/// A view of one whole record.
class Record : public mpe::Fields {
public:
    using Fields::Fields;

    [[nodiscard]] double seconds() const { return at<double>(0); }
    [[nodiscard]] std::int32_t comm() const { return integer(8); }
    /// Within `comm`.
    [[nodiscard]] std::int32_t rank() const { return integer(12); }
    [[nodiscard]] std::int32_t thread() const { return integer(16); }
    [[nodiscard]] Type type() const { return static_cast<Type>(integer(20)); }
    /// Of a bare, cargo, message or collective record.
    [[nodiscard]] std::int32_t event() const { return integer(24); }
};

}  // namespace muster::formats::clog2
