#include <muster/formats/trace/mpe/clog2/layout/preamble.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/mpe/clog2/layout/records.hpp>

#include <algorithm>

namespace muster::formats::clog2 {
namespace {

// The values go by their titles, since versions differ in which they have.
class Fields {
public:
    explicit Fields(std::string_view text) : strings_(split(text, std::string_view("\0", 1))) {}

    [[nodiscard]] std::string_view version() const { return strings_[0]; }
    [[nodiscard]] bool has(std::string_view title) const {
        return std::ranges::find(strings_, title) != strings_.end();
    }

    [[nodiscard]] std::string_view text(std::string_view title, std::size_t part = 0) const {
        const auto at = static_cast<std::size_t>(std::ranges::find(strings_, title) - strings_.begin()) + 1 + part;
        if (at >= strings_.size()) {
            malformed("the preamble lacks '{}'", title);
        }
        return trim(strings_[at]);
    }
    [[nodiscard]] bool truth(std::string_view title) const {
        if (text(title) != "TRUE" && text(title) != "FALSE") {
            malformed("the preamble has {}{}", title, text(title));
        }
        return text(title) == "TRUE";
    }
    [[nodiscard]] std::int64_t number(std::string_view title, std::int64_t least, std::size_t part = 0) const {
        const std::optional<std::int64_t> value = to_integer(text(title, part));
        if (!value || *value < least || *value > INT32_MAX) {
            malformed("the preamble has {}{}", title, text(title, part));
        }
        return *value;
    }

    /// Those that `parse` does not take only say how the writer buffered its records and gave out its ids.
    void account_for_strangers(Account& account) const {
        static const std::vector<std::string_view> titles = split(
            "is_big_endian= is_finalzed= block_size= num_buffered_blocks= comm_world_size= max_comm_world_size= "
            "max_thread_count= known_eventID_start= user_eventID_start= known_solo_eventID_start= "
            "user_solo_eventID_start= known_stateID_count= user_stateID_count= known_solo_eventID_count= "
            "user_solo_eventID_count= commtable_fptr=",
            " ");
        for (const std::string_view text : strings_) {
            if (text.ends_with('=') && std::ranges::count(titles, text) == 0) {
                account.omit(fmt::format("'{}' in its preamble is left out", text));
            }
        }
    }

private:
    std::vector<std::string_view> strings_;
};

Preamble parse(const Fields& fields) {
    Preamble preamble{.big_endian = fields.truth("is_big_endian=")};
    // The title is misspelt in the files. Before it was there, only the merger wrote big-endian on most machines.
    preamble.merged = fields.has("is_finalzed=") ? fields.truth("is_finalzed=") : preamble.big_endian;
    preamble.block_size = static_cast<std::uint64_t>(fields.number("block_size=", header_size));
    preamble.world_size = static_cast<std::int32_t>(
        fields.number(fields.has("comm_world_size=") ? "comm_world_size=" : "max_comm_world_size=", 0));
    if (constexpr std::string_view table = "commtable_fptr="; fields.has(table) || fields.version() >= "CLOG-02.43") {
        preamble.table_offset = fields.number(table, 0) * fields.number(table, 0, 1) + fields.number(table, 0, 2);
    }
    return preamble;
}

}  // namespace

Preamble read_preamble(InputFile& file, Account& account) {
    const Bytes head = file.head(preamble_size);
    const Fields fields(as_text(head));
    if (!fields.version().starts_with("CLOG-02.")) {
        fail(Fault::wrong_format, "{}: is not a CLOG2 file", file.name());
    }
    if (head.size() < preamble_size) {
        throw_truncated(file.name(), head.size(), fmt::format("the preamble alone needs {} bytes", preamble_size));
    }
    if (fields.version() < "CLOG-02.30" || fields.version() > "CLOG-02.44") {
        fail(Fault::wrong_format, "{}: has version {}, and muster reads CLOG-02.30 to CLOG-02.44", file.name(),
             fields.version());
    }
    fields.account_for_strangers(account);
    return decode_at(file.name(), 0, [&] { return parse(fields); });
}

void check_finished(InputFile& file, const Preamble& preamble) {
    if (!preamble.table_offset) {
        return;
    }
    const std::uint64_t offset = *preamble.table_offset;
    if (offset < preamble_size) {
        throw_truncated(file.name(), file.size(), "the log is unfinished: its job stopped before MPE finalized it");
    }
    std::array<std::uint8_t, 4> count{};
    if (file.read_some(offset, count) < count.size()) {
        throw_truncated(file.name(), file.size(),
                        fmt::format("the communicator table should start at byte {}", offset));
    }
    const std::uint64_t end =
        offset + count.size() + table_row_size * Record(count.data(), preamble.big_endian).at<std::uint32_t>(0);
    if (end > file.size()) {
        throw_truncated(file.name(), file.size(), fmt::format("the communicator table should end at byte {}", end));
    }
    if (end < file.size()) {
        throw_damaged(file.name(), end, "more bytes follow the communicator table");
    }
}

}  // namespace muster::formats::clog2
