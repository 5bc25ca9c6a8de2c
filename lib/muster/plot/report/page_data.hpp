#pragma once

#include <muster/base/bytes.hpp>
#include <muster/base/memory/store.hpp>
#include <muster/base/text/json_writer.hpp>

namespace muster::plot {

/// What a report's script draws: a JSON object, and arrays of numbers that it refers to. report.js says what they mean.
class PageData {
public:
    PageData() { json.begin_object(); }
    PageData(const PageData&) = delete;
    PageData& operator=(const PageData&) = delete;

    /// As a member whose value is the place of its bytes and their count.
    void add_array(std::string_view key, ByteView bytes) {
        json.key(key).begin_array().number(arrays_.size()).number(bytes.size()).end_array();
        arrays_.append(bytes);
    }
    /// The JSON, a zero byte and the arrays; compressed by gzip, in base64.
    [[nodiscard]] std::string finish();

private:
    std::string text_;
    Bytes arrays_;

public:
    JsonWriter json{text_};
};

}  // namespace muster::plot
