#include <muster/trace/codec/attribute_shapes.hpp>

#include <muster/base/fail.hpp>
#include <muster/container/checksum.hpp>
#include <muster/trace/attributes.hpp>

#include <algorithm>

namespace muster::trace {
namespace {

// Any other choice is a shape's number plus 1.
constexpr std::uint64_t same_shape = 0;
constexpr std::uint64_t new_shape = 1;

// `visit` gets the key, the offset of the varint, and whether it is signed. Nested integers are part of the shape.
template <class Visit>
void for_each_integer(ByteView attributes, const Visit& visit) {
    for (AttributeReader reader(attributes); reader.next();) {
        const bool is_signed = std::holds_alternative<std::int64_t>(reader.value());
        if (is_signed || std::holds_alternative<std::uint64_t>(reader.value())) {
            const ByteView key = as_bytes(reader.key());
            visit(reader.key(), static_cast<std::uint32_t>(key.data() + key.size() + 1 - attributes.data()), is_signed);
        }
    }
}

bool skip_if_next(ByteReader& reader, ByteView bytes) {
    return reader.remaining() >= bytes.size() && std::ranges::equal(reader.bytes(bytes.size()), bytes);
}

}  // namespace

void ShapeTable::clear() {
    shapes.clear();
    slots.clear();
    latest_shapes = {};
    latest_integers = {};
}

void ShapeTable::add(ByteView column, ByteView shape) {
    const std::size_t first = slots.size();
    for_each_integer(shape, [&](std::string_view, std::uint32_t offset, bool is_signed) {
        slots.push_back({.offset = offset, .is_signed = is_signed});
    });
    shapes.push_back({.offset = static_cast<std::uint32_t>(shape.data() - column.data()),
                      .size = static_cast<std::uint32_t>(shape.size()),
                      .first_slot = static_cast<std::uint32_t>(first),
                      .slot_count = static_cast<std::uint32_t>(slots.size() - first)});
}

void ShapeEncoder::begin_block() {
    size = 0;
    shapes.clear();
    choices.clear();
    table_.clear();
    numbers_by_hash_.clear();
    columns_by_key_.clear();
    columns_.clear();
}

void ShapeEncoder::add(NameId name, ByteView attributes) {
    std::uint32_t& number = table_.latest_for(name);
    if (number != 0 && read_integers(number, attributes)) {
        put_varint(choices, same_shape);
    } else {
        const std::size_t known = table_.shapes.size();
        number = number_of_shape(attributes);
        put_varint(choices, number > known ? new_shape : number + 1);
    }
    const ShapeTable::Shape& shape = table_.shapes[number - 1];
    const std::uint64_t* stored = integers_.data();
    for (const ShapeTable::Slot& slot : table_.slots_of(shape)) {
        const std::uint8_t column = shapes[shape.offset + slot.offset];
        const std::uint64_t value = slot.is_signed ? static_cast<std::uint64_t>(unzigzag(*stored)) : *stored;
        put_signed(columns_[column],
                   static_cast<std::int64_t>(value - std::exchange(table_.latest_integers[column], value)));
        ++stored;
    }
    size += attributes.size();
}

// False if the attributes have another shape.
bool ShapeEncoder::read_integers(std::uint32_t number, ByteView attributes) {
    const ShapeTable::Shape& shape = table_.shapes[number - 1];
    const ByteView bytes = shape.in(shapes);
    ByteReader reader(attributes);
    integers_.clear();
    std::size_t done = 0;
    for (const ShapeTable::Slot& slot : table_.slots_of(shape)) {
        if (!skip_if_next(reader, bytes.subspan(done, slot.offset - done))) {
            return false;
        }
        integers_.push_back(reader.varint());
        done = slot.offset + 1;
    }
    return skip_if_next(reader, bytes.subspan(done)) && reader.at_end();
}

// It reads the integers too.
std::uint32_t ShapeEncoder::number_of_shape(ByteView attributes) {
    candidate_.clear();
    integers_.clear();
    std::size_t done = 0;
    for_each_integer(attributes, [&](std::string_view key, std::uint32_t offset, bool) {
        candidate_.append(attributes.subspan(done, offset - done));
        candidate_.push_back(column_for(key));
        ByteReader rest(attributes.subspan(offset));
        integers_.push_back(rest.varint());
        done = attributes.size() - rest.remaining();
    });
    candidate_.append(attributes.subspan(done));

    std::uint32_t& number = numbers_by_hash_[container::checksum(candidate_)];
    if (number == 0 || !std::ranges::equal(table_.shapes[number - 1].in(shapes), candidate_)) {
        put_blob(shapes, candidate_);
        table_.add(shapes, ByteView(shapes).last(candidate_.size()));
        number = static_cast<std::uint32_t>(table_.shapes.size());
    }
    return number;
}

// Keys share the last column once there are too many.
std::uint8_t ShapeEncoder::column_for(std::string_view key) {
    if (const auto found = columns_by_key_.find(key); found != columns_by_key_.end()) {
        return found->second;
    }
    if (columns_.size() < ShapeTable::most_columns) {
        columns_by_key_.emplace(key, static_cast<std::uint8_t>(columns_.size()));
        columns_.emplace_back();
    }
    return static_cast<std::uint8_t>(columns_.size() - 1);
}

void ShapeEncoder::put_integers(Bytes& out) const {
    for (const Bytes& column : columns_) {
        put_blob(out, column);
    }
}

void ShapeDecoder::begin_block(std::uint64_t size, ByteReader& shapes, ByteReader& choices, ByteReader& integers) {
    table_.clear();
    remaining_ = size;
    all_shapes_ = ByteReader(shapes).bytes(shapes.remaining());
    shapes_ = &shapes;
    choices_ = &choices;
    columns_.clear();
    while (!integers.at_end() && columns_.size() < ShapeTable::most_columns) {
        columns_.emplace_back(integers.blob());
    }
}

void ShapeDecoder::read_shape() {
    const ByteView shape = shapes_->blob();
    check_attributes(shape);
    table_.add(all_shapes_, shape);
    for (const ShapeTable::Slot& slot : table_.slots_of(table_.shapes.back())) {
        if (shape[slot.offset] >= columns_.size()) {
            malformed("attributes refer to a column that their block lacks");
        }
    }
}

void ShapeDecoder::append(NameId name, Bytes& out) {
    std::uint32_t& number = table_.latest_for(name);
    const std::uint64_t choice = choices_->varint_up_to(table_.shapes.size() + 1, "a choice of shape");
    if (choice == new_shape) {
        read_shape();
        number = static_cast<std::uint32_t>(table_.shapes.size());
    } else if (choice != same_shape) {
        number = static_cast<std::uint32_t>(choice - 1);
    } else if (number == 0) {
        malformed("attributes refer to a shape that their block lacks");
    }
    const ShapeTable::Shape& shape = table_.shapes[number - 1];
    const std::uint8_t* const bytes = shape.in(all_shapes_).data();
    std::uint8_t* const begin = out.extend(shape.size + max_varint_size * shape.slot_count);
    std::uint8_t* end = begin;
    std::size_t done = 0;
    for (const ShapeTable::Slot& slot : table_.slots_of(shape)) {
        end = std::copy(bytes + done, bytes + slot.offset, end);
        const std::uint8_t column = bytes[slot.offset];
        const std::uint64_t value = table_.latest_integers[column] +=
            static_cast<std::uint64_t>(columns_[column].signed_varint());
        end = store_varint(end, slot.is_signed ? zigzag(static_cast<std::int64_t>(value)) : value);
        done = slot.offset + 1;
    }
    end = std::copy(bytes + done, bytes + shape.size, end);
    out.resize(static_cast<std::size_t>(end - out.data()));

    const auto size = static_cast<std::size_t>(end - begin);
    if (size > std::min<std::uint64_t>(remaining_, max_attributes_size)) {
        malformed("attributes are larger than their block or the limit allows");
    }
    remaining_ -= size;
}

void ShapeDecoder::expect_end() const {
    for (const ByteReader& column : columns_) {
        column.expect_end();
    }
}

}  // namespace muster::trace
