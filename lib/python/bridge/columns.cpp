#include "columns.hpp"

#include <array>

namespace muster::python {
namespace {

// What one struct of Arrow's points to. A consumer may move a child out, and release it by itself.
template <class Struct>
struct Holding {
    std::vector<Struct> children;
    std::vector<Struct*> pointers;
    Struct dictionary;
    std::string format;
    std::string name;
    std::shared_ptr<const Column> column;
    Bytes validity;
    std::array<const void*, 3> buffers{};

    static void release(Struct* own) {
        const std::unique_ptr<Holding> held(static_cast<Holding*>(own->private_data));
        held->pointers.push_back(&held->dictionary);
        for (Struct* const part : held->pointers) {
            if (part->release != nullptr) {
                part->release(part);
            }
        }
        own->release = nullptr;
    }

    static Struct hand_over(std::unique_ptr<Holding> held, Struct own) {
        for (Struct& child : held->children) {
            held->pointers.push_back(&child);
        }
        own.n_children = std::ssize(held->children);
        own.children = held->pointers.data();
        own.dictionary = held->dictionary.release != nullptr ? &held->dictionary : nullptr;
        own.release = release;
        own.private_data = held.release();
        return own;
    }
};

ArrowSchema schema_of(const Field& field) {
    auto held = std::make_unique<Holding<ArrowSchema>>();
    held->format = static_cast<char>(field.type);
    held->name = field.name;
    held->dictionary = field.dictionary ? schema_of({.type = Field::Type::text}) : ArrowSchema();
    const ArrowSchema own{.format = held->format.c_str(),
                          .name = held->name.c_str(),
                          .flags = field.is_nullable ? ArrowSchema::is_nullable : 0};
    return Holding<ArrowSchema>::hand_over(std::move(held), own);
}

void extend_with_ones(Bytes& bits, std::int64_t count) {
    while (std::ssize(bits) * 8 < count) {
        bits.push_back(0xFF);
    }
}

}  // namespace

Column::Column(Field::Type type) : type_(type) {
    // No buffer may be null, even if it is empty.
    values_.reserve(sizeof(std::int64_t));
    if (type == Field::Type::text) {
        add(std::int32_t{0});
        length_ = 0;
    }
}

void Column::add_text(std::string_view text) {
    if (text_.size() + text.size() > INT32_MAX) {
        throw Error(Fault::limit, "a column's texts are past Arrow's limit of 2 GiB");
    }
    add(static_cast<std::int32_t>(text_.append(text).size()));
}

void Column::add_null() {
    extend_with_ones(validity_, length_ + 1);
    validity_.back() &= static_cast<std::uint8_t>(~(1U << length_ % 8));
    ++nulls_;
    using enum Field::Type;
    type_ == text ? add_text("") : type_ == int32 || type_ == uint32 ? add(std::int32_t{0}) : add(std::int64_t{0});
}

ArrowArray Column::exported(std::shared_ptr<const Column> column, std::shared_ptr<const Column> dictionary) {
    auto held = std::make_unique<Holding<ArrowArray>>();
    held->validity = column->validity_;
    extend_with_ones(held->validity, column->nulls_ > 0 ? column->length_ : 0);
    held->buffers = {held->validity.data(), column->values_.data(), column->text_.data()};
    held->dictionary = dictionary ? exported(std::move(dictionary), nullptr) : ArrowArray();
    const ArrowArray own{.length = column->length_,
                         .null_count = column->nulls_,
                         .n_buffers = column->type_ == Field::Type::text ? 3 : 2,
                         .buffers = held->buffers.data()};
    held->column = std::move(column);
    return Holding<ArrowArray>::hand_over(std::move(held), own);
}

ArrowSchema exported(const std::vector<Field>& fields) {
    auto held = std::make_unique<Holding<ArrowSchema>>();
    std::ranges::transform(fields, std::back_inserter(held->children), schema_of);
    return Holding<ArrowSchema>::hand_over(std::move(held), {.format = "+s", .name = ""});
}

ArrowArray exported(const std::vector<Field>& fields, Batch batch) {
    auto held = std::make_unique<Holding<ArrowArray>>();
    const ArrowArray own{.length = batch.front().length(), .n_buffers = 1, .buffers = held->buffers.data()};
    for (std::size_t at = 0; at < fields.size(); ++at) {
        held->children.push_back(
            Column::exported(std::make_shared<Column>(std::move(batch[at])), fields[at].dictionary));
    }
    return Holding<ArrowArray>::hand_over(std::move(held), own);
}

}  // namespace muster::python
