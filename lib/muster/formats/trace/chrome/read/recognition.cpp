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
        // Profilers put more before the events than the head holds.
        return has_key(
            text, at,
            {"traceEvents", "deviceProperties", "computeProperties", "distributedInfo", "baseTimeNanoseconds",
             "displayTimeUnit", "otherData", "stackFrames", "systemTraceEvents", "viztracer_metadata"});
    }
    if (!text.substr(at).starts_with('[')) {
        return false;
    }
    // Some writers open with an empty entry.
    at = text.rfind('{', text.find_first_not_of("{}, \n\r\t", at + 1));
    return at != std::string_view::npos && has_key(text, at, {"ph"}) && has_key(text, at, {"pid", "ts", "args"});
}

}  // namespace

bool recognise(ByteView head) {
    Bytes unpacked;
    if (is_gzip(head)) {
        unpacked.resize(1U << 14U);
        ByteSpan rest = unpacked;
        try {
            Inflater().inflate(head, rest);
        } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): what came before the damage decides.
        }
        head = {unpacked.data(), rest.data()};
    }
    const std::string_view text = as_text(head);
    // UTF-16 is taken, to be told what is wrong with it.
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        std::string narrow(text.substr(2));
        std::erase(narrow, '\0');
        return is_trace(narrow);
    }
    return is_trace(without_byte_order_mark(text));
}

}  // namespace muster::formats::chrome
