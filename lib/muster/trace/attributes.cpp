#include <muster/trace/attributes.hpp>

#include <muster/base/fail.hpp>

namespace muster::trace {
namespace {

enum class Tag : std::uint8_t { null, no, yes, int64, uint64, float32, float64, string, object, list };

template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

void check_at_depth(ByteView bytes, unsigned depth) {
    if (depth > max_attribute_depth) {
        malformed("attributes nest deeper than the limit of {}", max_attribute_depth);
    }
    for (AttributeReader reader(bytes); reader.next();) {
        if (const auto* nested = std::get_if<NestedAttributes>(&reader.value())) {
            check_at_depth(nested->bytes, depth + 1);
        }
    }
}

void write_nested(JsonWriter& json, const NestedAttributes& nested) {
    const Overloaded write{[&](std::monostate) { json.null(); }, [&](bool value) { json.boolean(value); },
                           [&](std::string_view text) { json.string(text); },
                           [&](const NestedAttributes& inner) { write_nested(json, inner); },
                           [&](auto number) { json.number(number); }};
    nested.is_list ? json.begin_array() : json.begin_object();
    for (AttributeReader reader(nested.bytes); reader.next();) {
        if (!nested.is_list) {
            json.key(reader.key());
        }
        std::visit(write, reader.value());
    }
    nested.is_list ? json.end_array() : json.end_object();
}

}  // namespace

Attributes& Attributes::add(std::string_view key, const AttributeValue& value) {
    put_string(bytes_, key);
    const auto tagged = [this](Tag tag) -> Bytes& {
        put(bytes_, tag);
        return bytes_;
    };
    std::visit(
        Overloaded{[&](std::monostate) { tagged(Tag::null); }, [&](bool truth) { tagged(truth ? Tag::yes : Tag::no); },
                   [&](std::int64_t number) { put_signed(tagged(Tag::int64), number); },
                   [&](std::uint64_t number) { put_varint(tagged(Tag::uint64), number); },
                   [&](float number) { put(tagged(Tag::float32), number); },
                   [&](double number) { put(tagged(Tag::float64), number); },
                   [&](std::string_view text) { put_string(tagged(Tag::string), text); },
                   [&](const NestedAttributes& nested) {
                       put_blob(tagged(nested.is_list ? Tag::list : Tag::object), nested.bytes);
                   }},
        value);
    return *this;
}

bool AttributeReader::next() {
    if (rest_.empty()) {
        return false;
    }
    ByteReader reader(rest_);
    key_ = reader.string();
    switch (const auto tag = reader.get<Tag>()) {
        case Tag::null:
            value_ = std::monostate();
            break;
        case Tag::no:
        case Tag::yes:
            value_ = tag == Tag::yes;
            break;
        case Tag::int64:
            value_ = reader.signed_varint();
            break;
        case Tag::uint64:
            value_ = reader.varint();
            break;
        case Tag::float32:
            value_ = reader.get<float>();
            break;
        case Tag::float64:
            value_ = reader.get<double>();
            break;
        case Tag::string:
            value_ = reader.string();
            break;
        case Tag::object:
        case Tag::list:
            value_ = NestedAttributes{.is_list = tag == Tag::list, .bytes = reader.blob()};
            break;
        default:
            malformed("an attribute has the unknown type {}", static_cast<int>(tag));
    }
    rest_ = rest_.last(reader.remaining());
    return true;
}

void check_attributes(ByteView bytes) {
    if (bytes.size() > max_attributes_size) {
        malformed("attributes of {} bytes are past the limit of {}", bytes.size(), max_attributes_size);
    }
    check_at_depth(bytes, 1);
}

void write_attributes(JsonWriter& json, ByteView bytes) { write_nested(json, {.bytes = bytes}); }

std::string attributes_text(ByteView bytes) {
    std::string text;
    JsonWriter json(text);
    write_attributes(json, bytes);
    return text;
}

}  // namespace muster::trace
