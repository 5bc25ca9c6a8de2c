#pragma once

#include <muster/base/account.hpp>
#include <muster/formats/trace/chrome/common/records.hpp>
#include <muster/trace/event.hpp>

#include <optional>
#include <set>
#include <string>

namespace muster::formats::chrome {

/// Numbers pairs of texts in the order in which they first come.
class PairTable {
public:
    struct Entry {
        std::string first;
        std::string second;
        std::size_t hash;
    };

    std::uint32_t id_of(std::string_view first, std::string_view second);
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

private:
    std::vector<Entry> entries_;
    /// Ids plus one, by open addressing: this is looked into twice for every record.
    std::vector<std::uint32_t> slots_;
    std::uint32_t latest_ = 0;
};

/// In a table of tracks, stands before the category of asynchronous slices, where others have a tid. No UTF-8 has it.
constexpr char async_mark = '\xFF';

/// What a metadata record says of a process or a thread.
struct Label {
    enum class Topic : std::uint8_t {
        process_name,
        process_labels,
        process_order,
        thread_name,
        thread_order,
        location
    };

    Topic topic;
    std::string pid;
    std::string tid;
    std::string text;
    std::int64_t order = 0;
    /// Only in the files that we write.
    trace::Location location;
    std::string host;
};

/// Consecutive entries of the event array.
struct Batch {
    std::optional<RecordRun> run;
    /// Pid and tid.
    PairTable tracks;
    /// Text and category.
    PairTable names;
    std::set<std::string, std::less<>> communicators;
    std::vector<Label> labels;
    Account account;
    std::uint64_t records = 0;
    std::uint64_t negative_durations = 0;
};

struct Communication {
    trace::Detail detail;
    std::string_view communicator;
    ByteView attributes;
};

/// Of a record of that type.
[[nodiscard]] Communication read_communication(const Record& record);

/// Parses one or more entries with commas between them. Throws `Malformed` if the text is anything else. Without a
/// store, the records are only checked.
[[nodiscard]] Batch parse_batch(std::string_view entries, BlockStore* store);

}  // namespace muster::formats::chrome
