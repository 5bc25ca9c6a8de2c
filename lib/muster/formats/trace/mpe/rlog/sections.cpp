#include <muster/formats/trace/mpe/rlog/sections.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/zero_tail.hpp>

namespace muster::formats::rlog {
namespace {

class SectionFinder {
public:
    SectionFinder(const Context& context, InputFile& file, Sections& found)
        : context_(&context),
          file_(&file),
          found_(&found),
          zeros_(file),
          // A sound file ends with an event, whose fields may all be 0.
          size_(file.size() - zeros_.start() >= 2 * event_size ? zeros_.start() : file.size()) {
        found.zero_tail = zeros_.start();
    }

    void find_all() {
        const auto [lowest, highest] = read_pair(prefix_size);
        found_->lowest_rank = lowest;
        found_->highest_rank = highest;
        bool is_whole = true;
        for (std::uint64_t offset = prefix_size + header_size; offset < size_;) {
            const auto [type, length] = read_pair(offset);
            if (length < 0 || static_cast<Section>(type) == Section::header) {
                throw_damaged(file_->name(), offset, fmt::format("a section has type {} and length {}", type, length));
            }
            const std::uint64_t body = offset + prefix_size;
            try {
                decode_at(file_->name(), offset, [&] { add(static_cast<Section>(type), body, length); });
            } catch (const Error& error) {
                if (error.fault() == Fault::truncated) {
                    throw;
                }
                found_->losses.add(*context_, error, "left out that section");
                is_whole = false;
            }
            if (body + length > size_) {
                throw_cut(fmt::format("the section at byte {} should end at byte {}", offset, body + length));
            }
            offset = body + length;
        }
        if (size_ < file_->size()) {
            zeros_.throw_damage();
        }
        // There is no end marker, but the header's ranks are those of the first and the last section of events.
        if (is_whole && lowest <= highest && !found_->levels.contains(highest)) {
            throw_cut(fmt::format("the header promises ranks up to {}, which has no section", highest));
        }
    }

private:
    [[noreturn]] void throw_cut(std::string_view cause) const {
        if (size_ < file_->size()) {
            zeros_.throw_damage();
        }
        throw_truncated(file_->name(), size_, cause);
    }

    std::pair<std::int32_t, std::int32_t> read_pair(std::uint64_t offset) {
        std::array<std::uint8_t, 8> bytes{};
        if (offset + bytes.size() > size_) {
            throw_cut("the head of a section is not whole");
        }
        file_->read(offset, bytes);
        const Fields pair(bytes.data(), found_->big_endian);
        return {pair.integer(0), pair.integer(4)};
    }

    [[nodiscard]] Records within_file(std::uint64_t offset, std::uint64_t count, std::size_t size) const {
        return {.offset = offset, .count = std::min(count, (size_ - std::min(offset, size_)) / size)};
    }

    void add(Section type, std::uint64_t body, std::uint64_t length) {
        if (type == Section::states) {
            add_list(found_->states, "states", body, length, state_size);
        } else if (type == Section::arrows) {
            add_list(found_->arrows, "arrows", body, length, arrow_size);
        } else if (type == Section::events) {
            add_levels(body, length);
        } else {
            found_->account.omit(fmt::format("a section of the unknown type {} is left out", static_cast<int>(type)));
        }
    }

    void add_list(std::optional<Records>& list, const char* what, std::uint64_t body, std::uint64_t length,
                  std::size_t size) const {
        if (list) {
            malformed("there is a second section of {}", what);
        }
        if (length % size != 0) {
            malformed("the {} take {} bytes, which is no multiple of {}", what, length, size);
        }
        list = within_file(body, length / size, size);
    }

    void add_levels(std::uint64_t body, std::uint64_t length) {
        const auto [rank, level_count] = read_pair(body);
        if (rank < std::max(found_->lowest_rank, 0) || rank > std::min(found_->highest_rank, trace::max_rank)) {
            malformed("a section has rank {}, and the header ranks {} to {}", rank, found_->lowest_rank,
                      found_->highest_rank);
        }
        if (found_->levels.contains(rank)) {
            malformed("rank {} has a second section", rank);
        }
        std::uint64_t offset = body + 8 + 4 * std::uint64_t{static_cast<std::uint32_t>(level_count)};
        if (offset > body + length) {
            malformed("rank {} has {} levels in a section of {} bytes", rank, level_count, length);
        }
        if (offset > size_) {
            return;  // The caller reports the cut.
        }
        Bytes counts(offset - body - 8);
        file_->read(body + 8, counts);
        std::map<std::int32_t, Records> levels;
        for (std::int32_t level = 0; level < level_count && offset <= body + length; ++level) {
            const std::uint64_t count = Fields(counts.data(), found_->big_endian).at<std::uint32_t>(4UL * level);
            if (const Records records = within_file(offset, count, event_size); records.count > 0) {
                levels[level] = records;
            }
            offset += count * event_size;
        }
        if (offset != body + length) {
            malformed("the event counts of rank {} do not add up to its section of {} bytes", rank, length);
        }
        found_->levels[rank] = std::move(levels);
    }

    const Context* context_;
    InputFile* file_;
    Sections* found_;
    ZeroTail zeros_;
    /// Without a tail that was never written.
    std::uint64_t size_;
};

}  // namespace

Sections find_sections(const Context& context, InputFile& file) {
    const std::optional<bool> big_endian = byte_order(file.head(prefix_size), 0, header_size);
    if (!big_endian) {
        fail(Fault::wrong_format, "{}: is not an RLOG file", file.name());
    }
    Sections sections{.big_endian = *big_endian};
    sections.losses.attempt(context, [&] { SectionFinder(context, file, sections).find_all(); });
    return sections;
}

}  // namespace muster::formats::rlog
