#pragma once

#include <muster/base/io/input_file.hpp>
#include <muster/container/file_header.hpp>
#include <muster/container/frame.hpp>

#include <optional>

namespace muster::container {

/// A native file whose header has been checked. `Scanner` reads it front to back, and `Index` says where to `read`.
/// Safe on several threads at once, unless the file is a pipe.
class Reader {
public:
    /// `last_known` is the highest frame type that the caller understands. With `may_mend`, a damaged header is no
    /// error if a frame can tell the file's id; its flags are then 0.
    Reader(InputPointer file, FileKind kind, FrameType last_known, bool may_mend = false);

    [[nodiscard]] InputFile& file() const { return *file_; }
    [[nodiscard]] const std::string& name() const { return file_->name(); }
    [[nodiscard]] const FileHeader& header() const { return header_; }
    [[nodiscard]] const std::optional<Error>& header_fault() const { return header_fault_; }
    [[nodiscard]] bool knows(FrameType type) const;

    /// Reads and verifies the frame at `ref`, which must be of this `type`. Not for pipes.
    void read(const FrameRef& ref, FrameType type, Frame& frame) const;
    /// Where the root of the index lies. Throws, with the first fault in the file, if there is no sound footer.
    [[nodiscard]] FrameRef read_footer() const;
    /// Verifies every byte but the payloads of type `bulk`. A caller that reads all of those has then checked the
    /// whole file. Returns how many frames are of types that it does not know, and may skip.
    std::uint64_t verify_all_but(FrameType bulk) const;

    /// Runs `decode_payload`, and reports `Malformed` from it as damage to `frame`.
    template <class Decode>
    decltype(auto) decode(const Frame& frame, const Decode& decode_payload) const {
        return decode_at(name(), frame.ref.offset, decode_payload);
    }

private:
    InputPointer file_;
    FileHeader header_;
    std::optional<Error> header_fault_;
    FrameType last_known_;
};

}  // namespace muster::container
