#include <muster/formats/trace/chrome/read/source.hpp>

#include <muster/base/bytes.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/trace/chrome/common/gzip.hpp>
#include <muster/formats/trace/json/scanner.hpp>

namespace muster::formats::chrome {
namespace {

// Whether the object that opens at `at` has one of these keys itself, as far as the text goes.
bool has_key(std::string_view text, std::size_t at, std::initializer_list<std::string_view> keys) {
    do {
        const json::Key key = json::scan_key(text, json::skip_spaces(text, at + 1));
        if (std::ranges::find(keys, key.text) != keys.end()) {
            return true;
        }
        const json::Scan value = key.scan.is_whole() ? json::Scanner().scan(text, key.scan.end) : key.scan;
        if (value.verdict == json::Scan::Verdict::broken) {
            return text.find('"' + std::string(*keys.begin()) + '"', at) != std::string_view::npos;
        }
        at = json::skip_spaces(text, value.end);
    } while (text.substr(at).starts_with(','));
    return false;
}

bool is_trace(std::string_view text) {
    std::size_t at = json::skip_spaces(text, 0);
    if (text.substr(at).starts_with('{')) {
        // The others spare most profiles a search beyond the head.
        return has_key(
            text, at,
            {"traceEvents", "deviceProperties", "computeProperties", "distributedInfo", "baseTimeNanoseconds",
             "displayTimeUnit", "otherData", "stackFrames", "systemTraceEvents", "viztracer_metadata"});
    }
    if (!text.substr(at).starts_with('[')) {
        return false;
    }
    // A timeline to which nothing was written.
    if (text.find_first_not_of("]{}, \n\r\t", at + 1) == std::string_view::npos) {
        return true;
    }
    // Some writers open with an empty entry.
    at = text.rfind('{', text.find_first_not_of("{}, \n\r\t", at + 1));
    return at != std::string_view::npos && has_key(text, at, {"ph"}) && has_key(text, at, {"pid", "ts", "args"});
}

// Looks for the keys of the outermost object, or of an array's first entry, in a text that comes in pieces.
class KeySearch {
public:
    enum class Verdict : std::uint8_t { undecided, profile, other };

    Verdict feed(std::string_view text) {
        for (const char c : text) {
            if (is_in_string_) {
                take_in_string(c);
            } else if (const Verdict verdict = json::is_space(c) ? Verdict::undecided : take(c);
                       verdict != Verdict::undecided) {
                return verdict;
            }
        }
        return Verdict::undecided;
    }
    [[nodiscard]] bool has_begun() const { return depth_ > 0; }

private:
    void take_in_string(char c) {
        constexpr std::size_t longest_key = 16;
        is_in_string_ = c != '"' || is_escaped_;
        is_escaped_ = c == '\\' && !is_escaped_;
        if (is_in_string_ && string_.size() < longest_key) {
            string_ += c;
        }
    }

    Verdict take(char c) {
        if (depth_ == 0 && c == '[') {
            key_depth_ = 2;
        } else if (depth_ < key_depth_ && c != '{') {
            return Verdict::other;
        }
        if (c == '"') {
            is_in_string_ = true;
            string_.clear();
        } else if (c == '{' || c == '[') {
            ++depth_;
        } else if (c == '}' || c == ']') {
            return --depth_ < key_depth_ ? Verdict::other : Verdict::undecided;
        } else if (c == ':' && depth_ == key_depth_) {
            has_phase_ = has_phase_ || string_ == "ph";
            has_field_ = has_field_ || string_ == "pid" || string_ == "ts" || string_ == "args";
            if (key_depth_ == 1 ? string_ == "traceEvents" : has_phase_ && has_field_) {
                return Verdict::profile;
            }
        }
        return Verdict::undecided;
    }

    std::size_t depth_ = 0;
    std::size_t key_depth_ = 1;
    /// The start of the latest.
    std::string string_;
    bool is_in_string_ = false;
    bool is_escaped_ = false;
    bool has_phase_ = false;
    bool has_field_ = false;
};

Bytes unpacked_head(ByteView head) {
    if (!is_gzip(head)) {
        return Bytes(head);
    }
    Bytes unpacked;
    unpacked.resize(1U << 14U);
    ByteSpan rest = unpacked;
    try {
        Inflater().inflate(head, rest);
    } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): what came before the damage decides.
    }
    unpacked.resize(unpacked.size() - rest.size());
    return unpacked;
}

}  // namespace

bool recognise_past_head(InputFile& file, ByteView head) {
    using enum KeySearch::Verdict;
    KeySearch search;
    KeySearch::Verdict verdict = search.feed(without_byte_order_mark(as_text(unpacked_head(head))));
    // A pipe can be read only once, so the reader has to find out.
    if (verdict != undecided || !search.has_begun() || file.is_pipe()) {
        return verdict == profile || (verdict == undecided && search.has_begun());
    }
    search = {};
    TextReader reader(file);
    std::vector<std::uint8_t> buffer(1U << 16U);
    for (bool is_first = true; verdict == undecided; is_first = false) {
        const std::string_view text = as_text(ByteView(buffer).first(reader.read(buffer)));
        verdict = text.empty() ? other : search.feed(is_first ? without_byte_order_mark(text) : text);
    }
    return verdict == profile;
}

bool recognise(ByteView head) {
    const Bytes unpacked = unpacked_head(head);
    const std::string_view text = as_text(unpacked);
    // UTF-16 is taken, to be told what is wrong with it.
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        std::string narrow(text.substr(2));
        std::erase(narrow, '\0');
        return is_trace(narrow);
    }
    return is_trace(without_byte_order_mark(text));
}

}  // namespace muster::formats::chrome
