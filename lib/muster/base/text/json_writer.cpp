#include <muster/base/text/json_writer.hpp>

#include <muster/base/text/escape.hpp>

namespace muster {

void JsonWriter::begin_value() {
    if (needs_comma_) {
        *out_ += ',';
    }
    needs_comma_ = true;
}

JsonWriter& JsonWriter::open(char bracket) {
    begin_value();
    *out_ += bracket;
    needs_comma_ = false;
    return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
    *out_ += bracket;
    needs_comma_ = true;
    return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
    string(name);
    *out_ += ':';
    needs_comma_ = false;
    return *this;
}

JsonWriter& JsonWriter::string(std::string_view text) {
    begin_value();
    append_json_string(*out_, text);
    return *this;
}

JsonWriter& JsonWriter::raw(std::string_view json) {
    begin_value();
    *out_ += json;
    return *this;
}

}  // namespace muster
