#include <muster/formats/trace/chrome/read/document.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/escape.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/json/mending.hpp>

namespace muster::formats::chrome {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t longest_value = std::size_t{1} << 25U;
constexpr std::string_view stray_quote = "invalid JSON, as from a quote or a backslash that is not escaped";

// The seam whose second entry starts at `next`.
std::optional<Seam> seam_at(std::string_view text, std::size_t next) {
    const std::string_view before = json::without_trailing_spaces(text.substr(0, next));
    if (before.ends_with(',') && json::without_trailing_spaces(before.substr(0, before.size() - 1)).ends_with('}')) {
        return Seam{.comma = before.size() - 1, .next = next};
    }
    return std::nullopt;
}

std::optional<std::string> fault_in(std::string_view entry) {
    try {
        static_cast<void>(parse_batch(entry, nullptr));
        return std::nullopt;
    } catch (const Malformed& cause) {
        return cause.what();
    }
}

// On one line.
std::string excerpt(std::string_view text) {
    constexpr std::size_t longest = 100;
    std::string line;
    for (const char c : text.substr(0, std::min(longest, text.find_last_not_of('\0') + 2))) {
        if (!json::is_space(c) || !line.ends_with(' ')) {
            line += json::is_space(c) ? ' ' : c;
        }
    }
    return printable(line) + (text.size() > longest ? "..." : "");
}

}  // namespace

std::optional<Seam> last_seam(std::string_view text) {
    for (std::size_t next = text.rfind('{'); next != npos && next > 0; next = text.rfind('{', next - 1)) {
        if (const std::optional<Seam> seam = seam_at(text, next)) {
            return seam;
        }
    }
    return std::nullopt;
}

void Document::add(std::string_view text, std::optional<Batch> batch) {
    if (batch && state_ == State::entries && pending_.empty()) {
        profile_->add(std::move(*batch));
        offset_ += text.size();
        return;
    }
    pending_ += text;
    if (pending_.size() >= retry_size_) {
        read_pending();
    }
}

// An unfinished value is scanned again from its start, so that waits until the text has doubled.
void Document::read_pending() {
    while (step()) {
    }
    pending_.erase(0, at_);
    offset_ += std::exchange(at_, 0);
    retry_size_ = std::min(2 * pending_.size(), longest_value + 1);
}

void Document::finish(const std::optional<Error>& failure) {
    // A cut can look like other damage, and its own message says more.
    if (failure && !context_->salvage) {
        throw Error(*failure);
    }
    is_last_ = true;
    read_pending();
    const bool is_whole = state_ == State::end || state_ == State::ignoring ||
                          (is_array_ && state_ == State::entries && pending_.empty());
    const char* remark = is_whole || is_array_ || (profile_->rank && profile_->base)
                             ? ""
                             : "a rank or a base time that stood after it is lost";
    try {
        if (failure) {
            throw Error(*failure);
        }
        if (!is_whole) {
            throw_truncated(name_, offset_ + pending_.size(),
                            state_ == State::entries && !pending_.empty() ? "the JSON ends within an event"
                                                                          : "the JSON has no end");
        }
    } catch (const Error& error) {
        profile_->losses.add(*context_, error, remark);
    }
    if (faults_ > 1) {
        profile_->losses.add(*context_,
                             {Fault::damaged, fmt::format("{}: damaged places left out: {}", name_, faults_)});
    }
    if (is_array_ && state_ == State::entries) {
        profile_->account.doubt("its array has no end, so more events may have been meant to follow");
    }
    if (is_whole && !has_entries_ && faults_ == 0) {
        fail(Fault::wrong_format, "{}: has no \"traceEvents\"", name_);
    }
}

bool Document::step() {
    switch (state_) {
        case State::start:
            return read_start();
        case State::members:
            return read_member();
        case State::large_member:
            return skip_large_member();
        case State::lost_in_members:
            return find_member();
        case State::entries:
            return read_entries();
        case State::lost_in_entries:
            return find_entry();
        case State::end:
            return read_end();
        case State::ignoring:
            at_ = pending_.size();
    }
    return false;
}

std::string_view Document::text_of(Span span) const {
    return std::string_view(pending_).substr(span.first, span.end - span.first);
}

// Writers that append as they go leave commas to spare.
std::size_t Document::next_item() {
    return at_ = std::min(pending_.find_first_not_of(", \n\r\t", at_), pending_.size());
}

void Document::report(std::size_t at, std::string_view cause) {
    if (faults_++ > 0) {
        return;
    }
    try {
        throw_damaged(name_, offset_ + at,
                      fmt::format("{}: {}", cause, excerpt(std::string_view(pending_).substr(at))));
    } catch (const Error& error) {
        profile_->losses.add(*context_, error, "that is left out");
    }
}

void Document::report_mended(std::size_t at) {
    if (!std::exchange(has_mended_, true)) {
        profile_->losses.add(
            fmt::format("{}: damaged at byte {}: a string has a backslash that starts no valid escape; "
                        "in such strings, backslashes are taken as they stand",
                        name_, offset_ + at));
    }
}

// Under salvage, the entry with its bare backslashes escaped, if it is then valid.
std::optional<std::string> Document::mended(std::string_view entry) const {
    std::string text = context_->salvage ? json::with_bare_backslashes_escaped(entry) : "";
    return text.size() > entry.size() && !fault_in(text) ? std::optional(std::move(text)) : std::nullopt;
}

void Document::add_member(std::string_view key, std::string_view value) {
    const std::string text = context_->salvage ? json::with_bare_backslashes_escaped(value) : "";
    try {
        profile_->add_member(key, text.size() > value.size() ? text : value);
        if (text.size() > value.size()) {
            report_mended(at_);
        }
    } catch (const Malformed& cause) {
        report(at_, cause.what());
    }
}

void Document::lose_way(State state, std::string_view cause) {
    report(at_++, cause);
    state_ = state;
}

bool Document::read_start() {
    at_ = json::skip_spaces(pending_, offset_ == 0 ? pending_.size() - without_byte_order_mark(pending_).size() : 0);
    if (at_ == pending_.size()) {
        return false;
    }
    if (pending_.starts_with("\xFF\xFE") || pending_.starts_with("\xFE\xFF")) {
        throw Error(Fault::wrong_format, name_ + ": is UTF-16, and JSON must be UTF-8",
                    "'iconv -f UTF-16 -t UTF-8' converts it");
    }
    if (pending_[at_] != '[' && pending_[at_] != '{') {
        fail(Fault::wrong_format, "{}: is neither a JSON array nor a JSON object", name_);
    }
    has_entries_ = is_array_ = pending_[at_++] == '[';
    state_ = is_array_ ? State::entries : State::members;
    return true;
}

bool Document::read_member() {
    if (next_item() == pending_.size()) {
        return false;
    }
    if (pending_[at_] == '}') {
        ++at_;
        state_ = State::end;
        return true;
    }
    const json::Key key = json::scan_key(pending_, at_);
    if (key.scan.is_whole() && key.text == "traceEvents") {
        if (pending_[key.scan.end] != '[') {
            lose_way(State::lost_in_members, "the events are not in an array");
            return true;
        }
        at_ = key.scan.end + 1;
        has_entries_ = true;
        state_ = State::entries;
        return true;
    }
    large_member_ = json::Scanner();
    const json::Scan value = key.scan.is_whole() ? large_member_.scan(pending_, key.scan.end) : key.scan;
    if (value.is_whole()) {
        add_member(key.text, json::without_trailing_spaces(text_of({key.scan.end, value.end})));
        at_ = value.end;
    } else if (value.is_unfinished() && value.end - at_ <= longest_value) {
        return false;
    } else if (value.is_unfinished() && key.scan.is_whole() && key.text != "distributedInfo") {
        profile_->skip_member(key.text);
        at_ = value.end;
        state_ = State::large_member;
    } else {
        lose_way(State::lost_in_members, value.is_unfinished() ? "this takes more than 32 MiB" : stray_quote);
    }
    return true;
}

bool Document::skip_large_member() {
    const json::Scan value = large_member_.scan(pending_, at_);
    at_ = value.end;
    if (value.is_whole()) {
        state_ = State::members;
    } else if (!value.is_unfinished()) {
        lose_way(State::lost_in_members, stray_quote);
    }
    return !value.is_unfinished();
}

// Only these keys are sure to belong to the outermost object.
bool Document::find_member() {
    constexpr std::size_t longest_key = 32;
    std::size_t found = npos;
    for (const char* key : {"\"traceEvents\"", "\"distributedInfo\"", "\"baseTimeNanoseconds\""}) {
        found = std::min(found, pending_.find(key, at_));
    }
    if (found == npos) {
        at_ = std::max(at_, pending_.size() - std::min(pending_.size(), longest_key));
        state_ = is_last_ ? State::ignoring : state_;
        return false;
    }
    at_ = found;
    state_ = State::members;
    return true;
}

bool Document::read_entries() {
    std::vector<Span> spans;
    json::Scan scan{};
    for (; next_item() < pending_.size() && pending_[at_] == '{'; at_ = scan.end) {
        if (scan = json::Scanner().scan(pending_, at_); !scan.is_whole()) {
            break;
        }
        spans.push_back({at_, scan.end});
    }
    add_entries(spans);
    if (at_ == pending_.size() || (scan.is_unfinished() && scan.end - at_ <= longest_value)) {
        return false;
    }
    if (pending_[at_] == ']') {
        ++at_;
        state_ = is_array_ ? State::end : State::members;
    } else if (pending_[at_] != '{') {
        lose_way(State::lost_in_entries, "an event should start here");
    } else if (const std::size_t zero = pending_.find('\0', at_); zero <= scan.end) {
        // The objects between its start and the zeros are its own, and no events.
        lose_way(State::lost_in_entries, "zeros interrupt an event");
        at_ = zero;
    } else {
        lose_way(State::lost_in_entries, scan.is_unfinished() ? "an event takes more than 32 MiB" : stray_quote);
    }
    return true;
}

void Document::add_entries(std::span<const Span> spans) {
    if (spans.empty()) {
        return;
    }
    try {
        profile_->add(parse_batch(text_of({spans.front().first, spans.back().end}), profile_->store.get()));
    } catch (const Malformed&) {
        std::string good;
        for (const Span span : spans) {
            const std::optional<std::string> fault = fault_in(text_of(span));
            const std::optional<std::string> text = fault ? mended(text_of(span)) : std::string(text_of(span));
            if (!text) {
                report(span.first, *fault);
                continue;
            }
            if (fault) {
                report_mended(span.first);
            }
            good.append(good.empty() ? "" : ",").append(*text);
        }
        profile_->add(parse_batch(good, profile_->store.get()));
    }
}

// Strings cannot be trusted here, so this looks for the next thing that parses as an event.
bool Document::find_entry() {
    for (std::size_t next = pending_.find('{', at_); next != npos; next = pending_.find('{', next + 1)) {
        const std::size_t key = json::skip_spaces(pending_, next + 1);
        const bool follows_comma = json::without_trailing_spaces(text_of({0, next})).ends_with(',');
        if (!follows_comma || pending_[key] != '"') {
            continue;
        }
        const json::Scan scan = json::Scanner().scan(pending_, next);
        if (scan.is_unfinished()) {
            break;
        }
        if (scan.is_whole() && (!fault_in(text_of({next, scan.end})) || mended(text_of({next, scan.end})))) {
            at_ = next;
            state_ = State::entries;
            return true;
        }
    }
    if (pending_.size() - at_ > longest_value) {
        at_ += longest_value / 2;
        return true;
    }
    return is_last_ && find_end_of_entries();
}

// The last event was the damaged one. The array ends at the bracket after which the rest of the text fits.
bool Document::find_end_of_entries() {
    const std::size_t size = json::without_trailing_spaces(pending_).size();
    for (std::size_t end = pending_.find(']', at_); end != npos && !is_array_; end = pending_.find(']', end + 1)) {
        if (!json::without_trailing_spaces(text_of({0, end})).ends_with('}')) {
            continue;
        }
        if (const json::Scan rest = json::Scanner(1).scan(pending_, end + 1); rest.is_whole() && rest.end == size) {
            at_ = end + 1;
            state_ = State::members;
            return true;
        }
    }
    state_ = is_array_ ? State::ignoring : state_;
    return false;
}

bool Document::read_end() {
    if (at_ = json::skip_spaces(pending_, at_); at_ == pending_.size()) {
        return false;
    }
    lose_way(State::ignoring, "there is more after the end of the JSON");
    return true;
}

}  // namespace muster::formats::chrome
