#pragma once

#include <muster/base/error.hpp>
#include <muster/base/io/output_file.hpp>

#include <optional>

struct z_stream_s;

namespace muster::formats::chrome {

[[nodiscard]] bool is_gzip(ByteView head);

/// Unpacks a gzip stream of any number of members.
class Inflater {
public:
    Inflater();

    /// Moves the start of both spans past what it has used. Throws `Malformed` for damage, having done so.
    void inflate(ByteView& packed, ByteSpan& into);
    [[nodiscard]] bool is_between_members() const { return is_between_members_; }

private:
    std::shared_ptr<z_stream_s> stream_;
    bool is_between_members_ = true;
};

/// Reads a file front to back, and unpacks it if it is gzipped.
class TextReader {
public:
    explicit TextReader(InputFile& file);

    /// Fills `into` unless the text ends first, and returns the count.
    [[nodiscard]] std::size_t read(ByteSpan into);
    [[nodiscard]] bool is_packed() const { return inflater_.has_value(); }
    /// In the file.
    [[nodiscard]] std::uint64_t position() const { return position_; }
    /// Set if the text has ended because its gzip stream is cut or damaged.
    [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }

private:
    void unpack(ByteSpan& into);
    [[nodiscard]] bool refill();
    void finish();

    InputFile* file_;
    std::uint64_t position_ = 0;
    std::optional<Inflater> inflater_;
    Bytes buffer_;
    /// The file goes on with `packed_`, `zeros_` zeros, `ahead_` and `later_zeros_` zeros, up to `position_`.
    ByteView packed_;
    std::uint64_t zeros_ = 0;
    ByteView ahead_;
    std::uint64_t later_zeros_ = 0;
    std::optional<Error> failure_;
};

/// Writes text, plain or as one gzip member whose pieces are packed side by side.
class TextWriter {
public:
    struct TextBlock {
        std::string bytes;
        std::uint64_t text_size = 0;
        std::uint64_t checksum = 0;
    };

    TextWriter(OutputFile& output, bool packs);

    /// On any thread.
    [[nodiscard]] TextBlock prepare(std::string text) const;
    void write(const TextBlock& piece);
    void finish();

private:
    OutputFile* output_;
    bool packs_;
    std::uint64_t text_size_ = 0;
    std::uint64_t checksum_ = 0;
};

}  // namespace muster::formats::chrome
