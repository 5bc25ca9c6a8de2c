#pragma once

#include "arrow_abi.hpp"

#include <muster/base.hpp>

namespace muster::python {

class Column;

struct Field {
    /// Arrow's formats.
    enum class Type : char { int32 = 'i', int64 = 'l', uint32 = 'I', uint64 = 'L', float64 = 'g', text = 'u' };

    std::string name;
    Type type = Type::int64;
    bool is_nullable = false;
    /// If set, the values are places in this column of texts.
    std::shared_ptr<const Column> dictionary;
};

/// Values as Arrow lays them out. Add those of the field's type.
class Column {
public:
    explicit Column(Field::Type type);

    template <class Number>
    void add(Number value) {
        std::memcpy(values_.extend(sizeof value), &value, sizeof value);
        ++length_;
    }
    void add_text(std::string_view text);
    void add_null();

    [[nodiscard]] std::int64_t length() const { return length_; }
    [[nodiscard]] std::size_t size_in_bytes() const { return values_.size() + text_.size(); }
    /// It keeps `column` alive until it is released.
    [[nodiscard]] static ArrowArray exported(std::shared_ptr<const Column> column,
                                             std::shared_ptr<const Column> dictionary);

private:
    Field::Type type_;
    std::int64_t length_ = 0;
    std::int64_t nulls_ = 0;
    /// A bit for each row that is not null, up to the last that is.
    Bytes validity_;
    /// For text, where each ends.
    Bytes values_;
    std::string text_;
};

using Batch = std::vector<Column>;

[[nodiscard]] ArrowSchema exported(const std::vector<Field>& fields);
[[nodiscard]] ArrowArray exported(const std::vector<Field>& fields, Batch batch);

}  // namespace muster::python
