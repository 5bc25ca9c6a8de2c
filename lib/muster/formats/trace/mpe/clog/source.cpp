#include <muster/formats/trace/mpe/clog/source.hpp>

#include <muster/base/io/zero_tail.hpp>
#include <muster/base/losses.hpp>
#include <muster/formats/trace/mpe/bad_records.hpp>
#include <muster/formats/trace/mpe/clog2/built_in.hpp>
#include <muster/formats/trace/mpe/fields.hpp>
#include <muster/formats/trace/mpe/numbered_log.hpp>
#include <muster/formats/trace/mpe/parts.hpp>

namespace muster::formats::clog {
namespace {

using mpe::Fields;
using trace::Kind;

enum class Type : std::int32_t {
    end_log = -2,
    end_block,
    raw = 1,
    message,
    collective,
    communicator,
    event_def,
    state_def,
    source_location,
    time_shift
};

constexpr std::size_t header_size = 24;
constexpr std::size_t colour_size = 24;
constexpr std::size_t text_size = 16;
constexpr std::size_t small_block = 1024;
constexpr std::size_t large_block = 65536;
constexpr std::int32_t constant_event = -201;

Type type_of(const Fields& record) { return static_cast<Type>(record.integer(8)); }

// 0 unless the type is known, and the length is the type's.
std::size_t size_of(const Fields& record) {
    constexpr std::array<std::uint8_t, 11> sizes{24, 24, 0, 56, 48, 48, 40, 48, 80, 72, 32};
    const std::uint32_t index = record.at<std::uint32_t>(8) + 2;
    return index < sizes.size() && record.integer(12) == sizes[index] / 8 ? sizes[index] : 0;
}

// The file does not say. A small first block ends within its 1024 bytes.
std::size_t block_size_of(InputFile& file) {
    const Bytes head = file.head(small_block);
    for (std::size_t at = 0, size = 1; size > 0 && at + header_size <= head.size(); at += size) {
        const Fields record(head.data() + at, true);
        if (type_of(record) == Type::end_block) {
            return small_block;
        }
        size = size_of(record);
    }
    return large_block;
}

class BlockCursor {
public:
    explicit BlockCursor(InputPointer file) : file_(std::move(file)), block_size_(block_size_of(*file_)) {}

    /// Of the record that is being visited, or that caused an error.
    [[nodiscard]] std::uint64_t offset() const { return offset_; }
    void stop_at(std::uint64_t offset) { stop_ = offset; }

    /// Calls `visit` for the records of the next few blocks. False if the log had ended.
    template <class Visit>
    bool advance(const Visit& visit) {
        if (offset_ >= stop_) {
            return false;
        }
        thread_local Bytes buffer(large_block);
        const std::uint64_t start = offset_;
        const ByteView blocks = ByteView(buffer).first(file_->read_some(start, buffer));
        while (offset_ < std::min(stop_, start + large_block)) {
            const Fields record = record_at(blocks.subspan(std::min(offset_ - start, blocks.size())));
            if (type_of(record) == Type::end_block) {
                offset_ = block_end();
            } else if (type_of(record) == Type::end_log) {
                stop_ = offset_;
            } else {
                visit(record);
                offset_ += size_of(record);
            }
        }
        return true;
    }

    void check_end() const {
        if (block_end() < file_->size()) {
            throw_damaged(file_->name(), offset_, "the log ends here, and more blocks follow");
        }
    }

private:
    [[nodiscard]] std::uint64_t block_end() const { return (offset_ | (block_size_ - 1)) + 1; }

    [[nodiscard]] Fields record_at(ByteView rest) const {
        const Fields record(rest.data(), true);
        const std::size_t size = rest.size() < header_size ? header_size : size_of(record);
        if (size == 0) {
            throw_damaged(file_->name(), offset_,
                          fmt::format("a record has type {} and length {}", record.integer(8), record.integer(12)));
        }
        if (offset_ + size > block_end()) {
            throw_damaged(file_->name(), offset_, "a record runs past the end of its block");
        }
        if (size > rest.size()) {
            throw_truncated(file_->name(), file_->size(), "the log has no end record");
        }
        return record;
    }

    InputPointer file_;
    std::size_t block_size_;
    std::uint64_t offset_ = 0;
    std::uint64_t stop_ = UINT64_MAX;
};

// Nothing for a record that is no event. Throws `Malformed`.
std::optional<mpe::Entry> entry_of(const Fields& record) {
    const Type type = type_of(record);
    if (type > Type::collective || record.integer(24) == constant_event) {
        return std::nullopt;
    }
    mpe::Entry entry{.time = record.time_at(0), .rank = record.rank_at(16), .id = record.integer(24)};
    if (type == Type::raw) {
        entry.data = record.integer(28);
        entry.text = record.text_view(40, text_size);
        decode_message(entry);
    } else if (type == Type::collective) {
        entry.kind = Kind::collective;
        entry.peer = record.integer(28);
        entry.bytes = record.integer(36);
    } else if (entry.id == mpe::send_event || entry.id == mpe::recv_event) {
        entry.kind = entry.id == mpe::send_event ? Kind::send : Kind::recv;
        entry.tag = record.integer(28);
        entry.peer = record.integer(32);
        entry.bytes = record.integer(40);
    } else {
        malformed("a message record has the event {}, which is neither a send nor a receive", entry.id);
    }
    return entry;
}

// Takes a definition, and enters what no entry holds of any other record.
void define(mpe::EventTable& table, Account& account, const Fields& record) {
    switch (type_of(record)) {
        case Type::event_def:
            mpe::redefine(account, table.points, record.integer(24), record.text(32, text_size));
            break;
        case Type::state_def:
            mpe::redefine(account, table.states, {record.integer(28), record.integer(32)},
                          {.text = record.text(64, text_size), .colour = record.text(40, colour_size)});
            break;
        case Type::raw:
            if (record.integer(24) == constant_event) {
                account.omit("constants are left out");
            }
            break;
        case Type::message:
        case Type::collective:
        case Type::communicator:
            account.omit("communicators are left out");
            break;
        case Type::source_location:
            account.omit("source locations are left out");
            break;
        default:
            account.omit("records of time shifts are left out");
    }
}

// The MPI states are defined last, so a cut log lacks them. Their ids are those of CLOG2, plus one.
void define_built_in(mpe::EventTable& table, const mpe::Census& census) {
    constexpr std::int32_t last_start = 251;
    std::unordered_set<std::int32_t> defined;
    for (const auto& [ids, name] : table.states) {
        defined.insert({ids.first, ids.second});
    }
    const auto is_open = [&](std::int32_t id) {
        return census.uses(id) && !defined.contains(id) && !table.points.contains(id);
    };
    for (std::int32_t start = 1; start <= last_start; start += 2) {
        if (is_open(start) && is_open(start + 1)) {
            table.states[{start, start + 1}] = *clog2::built_in_type(start - 1)->name;
        }
    }
}

mpe::ReadEntries second_pass(const InputPointer& file, std::uint64_t stop, bool has_bad_records) {
    BlockCursor cursor(file);
    cursor.stop_at(stop);
    return [cursor, file, has_bad_records](mpe::EventMaker& maker, trace::Slice& slice) mutable {
        return cursor.advance([&](const Fields& record) {
            mpe::reread(file->name(), cursor.offset(), has_bad_records, [&] {
                if (const std::optional<mpe::Entry> entry = entry_of(record)) {
                    maker.add(slice, *entry);
                }
            });
        });
    };
}

trace::Part survey_file(const TraceSurvey& survey, const InputPointer& file) {
    if (!recognise(file->head(header_size))) {
        fail(Fault::wrong_format, "{}: is not a CLOG file", file->name());
    }
    BlockCursor cursor(file);
    mpe::BadRecords bad(survey.context, file->name());
    mpe::EventTable table;
    mpe::Census census(survey);
    Account account;
    const ZeroTail zeros(*file);
    const auto visit = [&](const Fields& record) {
        zeros.check_record(cursor.offset() + size_of(record), header_size);
        define(table, account, record);
        census.count_definition(table.size(), text_size);
        bad.attempt(cursor.offset(), [&] {
            if (const std::optional<mpe::Entry> entry = entry_of(record)) {
                census.count(*entry);
            }
        });
    };
    Losses losses;
    losses.attempt(survey.context, [&] {
        while (cursor.advance(visit)) {
        }
        cursor.check_end();
    });
    bad.report();
    define_built_in(table, census);
    trace::Part part = census.part(survey, file->name(), table, second_pass(file, cursor.offset(), bad.any()));
    losses.report(survey.context, file->name(), kept_text(part.summary->total()));
    part.format = "clog";
    part.is_read_only = true;
    for (const auto& [ids, name] : table.states) {
        if (table.points.contains(ids.first) || table.points.contains(ids.second)) {
            account.omit("the names of events that start or end a state are left out");
        }
    }
    part.account.include(account);
    part.account.close();
    return part;
}

}  // namespace

// There is no magic, but a record's type and length have to agree.
bool recognise(ByteView head) {
    const Fields record(head.data(), true);
    return head.size() >= header_size && size_of(record) > 0 && record.integer(16) >= 0 &&
           trace::from_seconds(record.at<double>(0));
}

void open(const TraceSurvey& survey) {
    mpe::add_each_file(survey, [&](const InputPointer& file) { return survey_file(survey, file); });
}

}  // namespace muster::formats::clog
