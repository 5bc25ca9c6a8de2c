#pragma once

#include <muster/array/native/frame_writer.hpp>
#include <muster/array/select/origin_finder.hpp>

#include <unordered_map>

namespace muster::array {

/// Writes the origins of a merged file's fields. A job cuts most of its fields alike, so each list is written once.
/// Processes that are given the same fields give them the same numbers. From one thread at a time.
class OriginWriter {
public:
    /// What the field's chunks get as their `origins`.
    [[nodiscard]] std::uint32_t number_for(const Assembly& assembly, FrameWriter& frames);
    /// The fields that follow are those of another dataset.
    void forget_sources();

private:
    using ByChecksum = std::unordered_map<std::uint64_t, std::uint32_t>;

    [[nodiscard]] std::uint64_t checksum_of_plan(const Assembly& assembly);
    [[nodiscard]] std::uint32_t write(const Origins& origins, FrameWriter& frames);

    OriginFinder finder_;
    Buffer<std::int64_t> plan_;
    /// Saves going through the sources again at each step.
    ByChecksum by_plan_;
    ByChecksum by_boxes_;
    ByChecksum by_boxes_and_files_;
};

}  // namespace muster::array
