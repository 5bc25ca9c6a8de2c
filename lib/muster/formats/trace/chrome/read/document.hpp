#pragma once

#include <muster/formats/trace/chrome/read/profile.hpp>
#include <muster/formats/trace/json/scanner.hpp>

namespace muster::formats::chrome {

/// The comma between two entries, and where the second starts. It may also lie within an entry, or in a string.
struct Seam {
    std::size_t comma;
    std::size_t next;
};

[[nodiscard]] std::optional<Seam> last_seam(std::string_view text);

/// Follows a file's text from front to back, and adds what it holds to a profile. Under salvage it finds its way back
/// after damage, and otherwise it throws.
class Document {
public:
    /// `name` is for messages.
    Document(const Context& context, std::string name, Profile& profile)
        : context_(&context), name_(std::move(name)), profile_(&profile) {}

    /// The text may be cut anywhere. `batch` is what it holds if it was read as whole entries, which is believed only
    /// if an entry is due.
    void add(std::string_view text, std::optional<Batch> batch);
    /// `failure` is why the text has ended early, if that is known.
    void finish(const std::optional<Error>& failure);

private:
    enum class State : std::uint8_t {
        start,
        members,
        large_member,
        lost_in_members,
        entries,
        lost_in_entries,
        end,
        ignoring
    };
    struct Span {
        std::size_t first;
        std::size_t end;
    };

    void read_pending();
    // Each of these returns false if it needs more text.
    bool step();
    bool read_start();
    bool read_member();
    bool skip_large_member();
    bool find_member();
    bool read_entries();
    bool find_entry();
    bool find_end_of_entries();
    bool read_end();

    void add_entries(std::span<const Span> spans);
    void add_member(std::string_view key, std::string_view value);
    [[nodiscard]] std::optional<std::string> mended(std::string_view entry) const;
    void report_mended(std::size_t at);
    void lose_way(State state, std::string_view cause);
    void report(std::size_t at, std::string_view cause);
    [[nodiscard]] std::size_t next_item();
    [[nodiscard]] std::string_view text_of(Span span) const;

    const Context* context_;
    std::string name_;
    Profile* profile_;
    State state_ = State::start;
    bool is_array_ = false;
    bool has_entries_ = false;
    bool is_last_ = false;
    /// What has come and is not understood yet, which starts at `offset_` in the text. Reading has got to `at_` in it.
    std::string pending_;
    std::uint64_t offset_ = 0;
    std::size_t at_ = 0;
    std::size_t retry_size_ = 0;
    json::Scanner large_member_;
    std::uint64_t faults_ = 0;
    bool has_mended_ = false;
};

}  // namespace muster::formats::chrome
