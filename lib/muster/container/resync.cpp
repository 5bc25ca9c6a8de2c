#include <muster/container/resync.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/scanner.hpp>

#include <cstring>

namespace muster::container {

std::optional<std::pair<std::uint64_t, FrameHeader>> find_frame(
    InputFile& file, std::uint64_t offset, const std::function<bool(std::uint64_t, const FrameHeader&)>& accept) {
    constexpr std::size_t largest_read = std::size_t{1} << 20U;
    Bytes window;
    for (std::size_t stride = 256;; offset += stride, stride = std::min(2 * stride, largest_read)) {
        window.resize(stride + frame_header_size - 1);
        window.resize(file.read_some(offset, window));
        if (window.size() < frame_header_size) {
            return std::nullopt;
        }
        for (std::size_t at = 0; (at += distance_to_frame(ByteView(window).subspan(at))) < window.size(); ++at) {
            if (const FrameHeader header = decode_frame_header(ByteView(window).subspan(at));
                accept(offset + at, header)) {
                return std::pair(offset + at, header);
            }
        }
    }
}

void read_past_damage(const Reader& reader, std::vector<Gap>& gaps, const std::function<void(const Frame&)>& visit) {
    InputFile& file = reader.file();
    if (const std::optional<Error>& fault = reader.header_fault()) {
        gaps.push_back({.cause = *fault, .begin = 0, .end = FileHeader::size, .frames = 0});
    }
    // Headers that lie within each other's payloads must not have the file read over and over.
    std::uint64_t read_in_vain = 0;
    Scanner scanner(reader);
    for (Frame frame;;) {
        const Scanner::Position at = scanner.position();
        try {
            if (!scanner.next_header(frame)) {
                return;
            }
            scanner.read_payload(frame);
            if (frame.header.type >= first_kind_frame && reader.knows(frame.header.type)) {
                reader.decode(frame, [&] { visit(frame); });
            }
        } catch (const Error& error) {
            if (!error.is_loss()) {
                throw;
            }
            read_in_vain += scanner.position().offset - at.offset;
            const bool has_header = scanner.position().sequence > at.sequence;
            const auto follows = [&](std::uint64_t offset, const FrameHeader& header) {
                return header.file_id == reader.header().file_id && header.sequence >= scanner.position().sequence &&
                       (offset > at.offset || header.sequence > at.sequence);
            };
            const auto next = find_frame(file, read_in_vain / 4 > file.size() ? file.size() : at.offset, follows);
            Gap& gap =
                gaps.emplace_back(Gap{.cause = error, .begin = at.offset, .end = next ? next->first : file.size()});
            if (!next) {
                return;
            }
            gap.frames = next->second.sequence - at.sequence;
            gap.type = has_header && gap.frames == 1U ? std::optional(frame.header.type) : std::nullopt;
            scanner = Scanner(reader, {.offset = next->first, .sequence = next->second.sequence});
        }
    }
}

Losses losses_in(const std::vector<Gap>& gaps) {
    Losses losses;
    for (const Gap& gap : gaps) {
        const std::string range =
            gap.end > gap.begin ? fmt::format("; lost bytes {} to {}", gap.begin, gap.end - 1) : "";
        losses.add(gap.cause.what() + range + (gap.detail.empty() ? "" : "; " + gap.detail), gap.end - gap.begin);
    }
    return losses;
}

}  // namespace muster::container
