#pragma once

#include <muster/base.hpp>
#include <muster/base/text/number_text.hpp>

#include <cmath>
#include <string>
#include <string_view>
#include <type_traits>

namespace muster {

/// Appends compact, strict JSON to a string. Integers are exact; NaN and the infinities, which JSON lacks, are the
/// strings "NaN", "Infinity" and "-Infinity".
class MUSTER_INTERNAL JsonWriter {
public:
    explicit JsonWriter(std::string& out) : out_(&out) {}

    JsonWriter& begin_object() { return open('{'); }
    JsonWriter& end_object() { return close('}'); }
    JsonWriter& begin_array() { return open('['); }
    JsonWriter& end_array() { return close(']'); }
    JsonWriter& key(std::string_view name);

    JsonWriter& string(std::string_view text);
    JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }
    JsonWriter& null() { return raw("null"); }
    /// A value that is JSON already.
    JsonWriter& raw(std::string_view json);

    template <class Number>
    JsonWriter& number(Number value) {
        if constexpr (std::is_floating_point_v<Number>) {
            if (std::isnan(value)) {
                return string("NaN");
            }
            if (std::isinf(value)) {
                return string(value > 0 ? "Infinity" : "-Infinity");
            }
        }
        begin_value();
        append_number(*out_, value);
        return *this;
    }

private:
    void begin_value();
    JsonWriter& open(char bracket);
    JsonWriter& close(char bracket);

    std::string* out_;
    bool needs_comma_ = false;
};

}  // namespace muster
