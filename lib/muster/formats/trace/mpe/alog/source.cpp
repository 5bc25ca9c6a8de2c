#include <muster/formats/trace/mpe/alog/source.hpp>

#include <muster/base/losses.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/mpe/alog/lines.hpp>
#include <muster/formats/trace/mpe/bad_records.hpp>
#include <muster/formats/trace/mpe/parts.hpp>

namespace muster::formats::alog {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 16U;

std::optional<Line> first_line(ByteView head) {
    const std::string_view text = trim(without_byte_order_mark(as_text(head)));
    // A log starts with a record of negative type.
    return text.starts_with('-') ? split_line(text.substr(0, text.find_first_of("\r\n"))) : std::nullopt;
}

class LineCursor {
public:
    // Stale bytes in a text may be carriage returns, so those end lines only in a file that has no other ends.
    explicit LineCursor(InputPointer file) : file_(std::move(file)), stop_(file_->size()) {
        const Bytes head = file_->head(longest_line);
        const std::string_view text = as_text(head);
        offset_ = text.size() - without_byte_order_mark(text).size();
        if (const std::string_view lines = trim(text);
            lines.find('\n') == std::string_view::npos && lines.find('\r') != std::string_view::npos) {
            line_end_ = '\r';
        }
    }

    /// Of the line that is being visited, or else of the next.
    [[nodiscard]] std::uint64_t offset() const { return offset_; }
    [[nodiscard]] std::uint64_t number() const { return number_; }
    void stop_at(std::uint64_t offset) { stop_ = offset; }

    /// Calls `visit` with each of the next few lines, and whether it has its line end. False if none was left.
    template <class Visit>
    bool advance(const Visit& visit) {
        if (offset_ >= stop_) {
            return false;
        }
        thread_local Bytes buffer;
        buffer.resize(std::min<std::uint64_t>(longest_line, stop_ - offset_));
        file_->read(offset_, buffer);
        std::string_view rest = as_text(buffer);
        for (std::size_t end = 0; (end = rest.find(line_end_)) != std::string_view::npos; ++number_) {
            visit(rest.substr(0, end), true);
            rest.remove_prefix(end + 1);
            offset_ += end + 1;
        }
        if (offset_ + rest.size() == stop_) {
            visit(rest, false);
            offset_ = stop_;
        } else if (rest.size() == buffer.size()) {
            throw_damaged(file_->name(), offset_,
                          fmt::format("line {} is longer than {} bytes", number_, longest_line));
        }
        return true;
    }

private:
    InputPointer file_;
    std::uint64_t stop_;
    std::uint64_t offset_ = 0;
    std::uint64_t number_ = 1;
    char line_end_ = '\n';
};

class Surveyor {
public:
    Surveyor(const TraceSurvey& survey, const InputPointer& file)
        : survey_(&survey), file_(file), cursor_(file), bad_(survey.context, file->name()), census_(survey) {}

    trace::Part survey() {
        Losses losses;
        const bool is_whole = losses.attempt(survey_->context, [&] {
            while (cursor_.advance([&](std::string_view line, bool is_ended) { visit(line, is_ended); })) {
            }
            check_length();
        });
        bad_.report();
        if (const auto promised = parser_.header().events; is_whole && !bad_.any() && promised && promised != events_) {
            survey_->context.note(
                fmt::format("{}: its header counts {} events, and it has {}", file_->name(), *promised, events_));
        }
        trace::Part part = census_.part(*survey_, file_->name(), parser_.header().table, second_pass());
        losses.report(survey_->context, part.name, kept_text(part.summary->total()));
        part.format = "alog";
        describe(part);
        part.account.include(parser_.header().account);
        if (!has_last_line_end_) {
            part.account.doubt("its last line has no line end, and may be cut short");
        }
        if (events_ < parser_.header().events.value_or(0)) {
            part.account.doubt("it has fewer events than its header counts");
        }
        part.account.close();
        return part;
    }

private:
    void visit(std::string_view line, bool is_ended) {
        if (!is_ended && line.ends_with('\0')) {
            throw_cut("it ends in zeros");
        }
        std::optional<mpe::Entry> entry;
        bad_.attempt(cursor_.offset(), [&] {
            try {
                entry = parser_.parse(line);
            } catch (const Malformed& cause) {
                if (!is_ended) {
                    throw_cut(cause.what());
                }
                malformed("line {}: {}", cursor_.number(), cause.what());
            }
        });
        has_last_line_end_ = is_ended || trim(line).empty() || trim(line) == "\x1a";
        if (!entry) {
            census_.count_definition(parser_.header().table.size() + parser_.header().formats.size(), line.size());
            return;
        }
        if (!is_ended && !reaches_end(std::max(last_, entry->time))) {
            throw_cut("it has no line end, and comes before the time at which the header ends the run");
        }
        if (!is_ended && (entry->time < previous_ || events_ + 1 < parser_.header().events.value_or(0))) {
            throw_cut("it has no line end, and its time or the header's count shows that more should follow");
        }
        previous_ = entry->time;
        census_.count(*entry);
        last_ = std::max(last_, entry->time);
        ++events_;
    }

    [[noreturn]] void throw_cut(std::string_view cause) const {
        throw_truncated(file_->name(), cursor_.offset(), fmt::format("line {}: {}", cursor_.number(), cause));
    }

    [[nodiscard]] bool reaches_end(trace::Time time) const {
        const Header& header = parser_.header();
        return !header.end || time >= header.time_of(*header.end).value_or(time);
    }

    // There is no end marker. Real logs have a wrong count or a wrong end, so it takes both to show a cut.
    void check_length() const {
        const std::optional<std::int64_t> promised = parser_.header().events;
        if (events_ == 0 && parser_.header().events != 0) {
            throw_truncated(file_->name(), file_->size(), "no event follows the header");
        }
        if (promised && events_ < *promised && !reaches_end(last_)) {
            throw_truncated(
                file_->name(), file_->size(),
                fmt::format("the header promises {} events, and the log ends early, after {}", *promised, events_));
        }
    }

    [[nodiscard]] mpe::ReadEntries second_pass() const {
        LineCursor cursor(file_);
        cursor.stop_at(cursor_.offset());
        return [cursor, parser = Parser(), name = file_->name(), has_bad_lines = bad_.any()](
                   mpe::EventMaker& maker, trace::Slice& slice) mutable {
            return cursor.advance([&](std::string_view line, bool) {
                mpe::reread(name, cursor.offset(), has_bad_lines, [&] {
                    if (const std::optional<mpe::Entry> entry = parser.parse(line)) {
                        maker.add(slice, *entry);
                    }
                });
            });
        };
    }

    void describe(trace::Part& part) const {
        trace::Definitions& definitions = part.definitions;
        const Header& header = parser_.header();
        if (header.processes && *header.processes < definitions.job_size) {
            survey_->context.note(fmt::format("{}: its header counts {} processes, and it has events of process {}",
                                              file_->name(), *header.processes, definitions.job_size - 1));
        } else if (header.processes && *header.processes <= trace::max_rank) {
            definitions.job_size = static_cast<trace::Rank>(*header.processes);
        }
        trace::Attributes attributes;
        std::string lines;
        if (!header.creator.empty()) {
            append_line(lines, {.type = static_cast<int>(Type::creator), .text = header.creator});
        }
        lines += header.definitions();
        if (lines.size() >= trace::max_attributes_size / 2) {
            part.account.omit("its definitions are too long to be kept with their ids and formats");
        } else if (!lines.empty()) {
            attributes.add(definitions_key, std::string_view(lines));
        }
        // The run's ends say something only if they are not those of the events.
        const trace::Extent extent = part.summary->total();
        for (const auto& [key, line, implied] : {std::tuple("alog_start_ns", header.start, extent.first),
                                                 std::tuple("alog_end_ns", header.end, extent.last)}) {
            if (const trace::Time time = line ? header.time_of(*line).value_or(0) : 0; time != 0 && time != implied) {
                attributes.add(key, time);
            }
        }
        definitions.attributes = Bytes(attributes.bytes());
    }

    const TraceSurvey* survey_;
    InputPointer file_;
    LineCursor cursor_;
    mpe::BadRecords bad_;
    Parser parser_;
    mpe::Census census_;
    std::int64_t events_ = 0;
    bool has_last_line_end_ = true;
    trace::Time previous_ = trace::earliest_time;
    trace::Time last_ = trace::earliest_time;
};

}  // namespace

bool recognise(ByteView head) {
    const std::optional<Line> line = first_line(head);
    return line && line->type < 0 && line->type >= static_cast<int>(Type::state);
}

void open(const TraceSurvey& survey) {
    mpe::add_each_file(survey, [&](const InputPointer& file) {
        if (!first_line(file->head(longest_line))) {
            fail(Fault::wrong_format, "{}: is not an ALOG file: it does not start with six integers", file->name());
        }
        return Surveyor(survey, file).survey();
    });
}

}  // namespace muster::formats::alog
