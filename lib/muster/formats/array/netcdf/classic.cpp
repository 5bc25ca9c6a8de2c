#include <muster/formats/array/netcdf/classic.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/memory/ledger.hpp>
#include <muster/formats/array/flat/stored_source.hpp>

#include <array>

namespace muster::formats::netcdf {
namespace {

using array::Attribute;
using array::ElementType;
using array::type_of;

constexpr std::uint32_t dimension_tag = 10;
constexpr std::uint32_t variable_tag = 11;
constexpr std::uint32_t attribute_tag = 12;
constexpr ElementType char_type{.kind = array::Kind::characters, .size = 1};
// In the order of their codes, from 1.
constexpr std::array<ElementType, 11> types{type_of<std::int8_t>(),   char_type,
                                            type_of<std::int16_t>(),  type_of<std::int32_t>(),
                                            type_of<float>(),         type_of<double>(),
                                            type_of<std::uint8_t>(),  type_of<std::uint16_t>(),
                                            type_of<std::uint32_t>(), type_of<std::int64_t>(),
                                            type_of<std::uint64_t>()};

constexpr std::uint64_t padded(std::uint64_t size) { return (size + 3) / 4 * 4; }

class ClassicElements final : public Elements {
public:
    ClassicElements(InputPointer file, const StoredArray& stored, std::uint64_t begin, std::uint64_t record_size)
        : file_(std::move(file)),
          type_(stored.variable.type),
          shape_(stored.shape),
          begin_(begin),
          record_size_(record_size) {}

    void read(const array::View& into, const array::ReadAhead& /*ahead*/) const override {
        const array::StoredType stored{.type = type_, .big_endian = true};
        array::View layout = array::View::dense(nullptr, type_.size, array::Box::whole(shape_));
        if (record_size_ == 0) {
            read_stored(*file_, begin_, stored, layout, into);
            return;
        }
        if (record_size_ % type_.size == 0) {
            layout.strides.front() = static_cast<std::int64_t>(record_size_);
            read_stored(*file_, begin_, stored, layout, into);
            return;
        }
        // One at a time, since they do not lie a whole number of elements apart.
        const auto held = file_->hold();
        array::Box record = into.box;
        record.shape.front() = 1;
        for (std::int64_t& number = record.origin.front(); number < into.box.end(0); ++number) {
            layout.box.origin.front() = number;
            read_stored(*file_, begin_ + number * record_size_, stored, layout, into.part(record));
        }
    }

private:
    InputPointer file_;
    ElementType type_;
    array::Coords shape_;
    std::uint64_t begin_;
    // 0 unless it is a record variable.
    std::uint64_t record_size_;
};

struct KeptData {
    Bytes bytes;
    Claim claim;
};

// In a copy of a small file's data, whose byte order has been turned.
class KeptElements final : public Elements {
public:
    KeptElements(std::shared_ptr<KeptData> data, const StoredArray& stored, std::uint64_t begin,
                 std::uint64_t record_size)
        : data_(std::move(data)),
          cells_(array::View::dense(data_->bytes.data() + begin, stored.variable.type.size,
                                    array::Box::whole(stored.shape))) {
        std::int64_t records = 1;
        std::size_t size = cells_.size_in_bytes();
        if (record_size > 0) {
            records = stored.shape.front();
            size = std::exchange(cells_.strides.front(), static_cast<std::int64_t>(record_size));
        }
        for (std::int64_t record = 0; record < records; ++record) {
            array::normalise({cells_.data + record * record_size, size},
                             {.type = stored.variable.type, .big_endian = true});
        }
    }

    void read(const array::View& into, const array::ReadAhead& /*ahead*/) const override {
        copy(cells_.part(into.box), into);
    }

private:
    std::shared_ptr<KeptData> data_;
    array::View cells_;
};

class Parser {
public:
    Parser(const Context& context, const InputPointer& file)
        : context_(&context), file_(file.get()), inventory_{.file = file, .is_netcdf = true} {}

    Inventory parse(std::uint64_t most_kept) {
        const ByteView magic = take(4);
        if (!is_classic(magic)) {
            fail(Fault::wrong_format, "{}: is not a netCDF file", file_->name());
        }
        version_ = magic[3];
        const std::uint64_t records = number();
        for (std::uint64_t left = list_length(dimension_tag); left > 0; --left) {
            read_dimension();
        }
        inventory_.attributes = attributes();
        for (std::uint64_t left = list_length(variable_tag); left > 0; --left) {
            read_variable();
        }
        lay_out(records, most_kept);
        return std::move(inventory_);
    }

private:
    struct Place {
        std::uint64_t begin = 0;
        // Of one record, if it has any.
        std::uint64_t size = 0;
        bool has_records = false;
    };

    [[noreturn]] void throw_damaged(const std::string& cause) const {
        fail(Fault::damaged, "{}: its header is damaged before byte {}: {}", file_->name(), position_, cause);
    }

    // Valid until the next call.
    ByteView take(std::uint64_t count) {
        constexpr std::uint64_t good_read = 8192;
        if (count > file_->size() - position_) {
            fail(Fault::truncated, "{}: truncated at byte {}, within its header", file_->name(), file_->size());
        }
        if (position_ + count > window_begin_ + window_.size()) {
            window_begin_ = position_;
            window_.clear();
            window_.resize(std::min(std::max(count, good_read), file_->size() - position_));
            file_->read(position_, window_);
        }
        position_ += count;
        return ByteView(window_).subspan(position_ - count - window_begin_, count);
    }

    template <class T>
    T word() {
        return byte_swapped(load<T>(take(sizeof(T)).data()));
    }
    std::uint64_t number() { return version_ == 5 ? word<std::uint64_t>() : word<std::uint32_t>(); }
    std::uint64_t number_up_to(std::uint64_t most, std::string_view what) {
        const std::uint64_t value = number();
        if (value > most) {
            throw_damaged(fmt::format("{} cannot be {}", what, value));
        }
        return value;
    }

    std::uint64_t list_length(std::uint32_t tag) {
        const auto found = word<std::uint32_t>();
        const std::uint64_t length = number();
        if (found != tag && (found != 0 || length != 0)) {
            throw_damaged(fmt::format("a list has the tag {}, where {} is due", found, tag));
        }
        return length;
    }

    std::string name() {
        const std::uint64_t size = number_up_to(array::max_name_size, "a name's length");
        // Renaming outside define mode keeps a name's length, and pads it with NULs.
        const std::string_view text = array::text_of(take(padded(size)).first(size));
        if (text.empty() || text.find('\0') != std::string_view::npos) {
            throw_damaged("a name is empty or holds a NUL");
        }
        return std::string(text);
    }

    ElementType type() {
        const auto code = word<std::uint32_t>();
        if (code < 1 || code > types.size()) {
            throw_damaged(fmt::format("there is no type {}", code));
        }
        return types[code - 1];
    }

    void read_dimension() {
        Dimension dimension{.name = name()};
        dimension.length = static_cast<std::int64_t>(number_up_to(array::max_array_size, "a dimension's length"));
        dimension.unlimited = dimension.length == 0;
        inventory_.dimensions.push_back(std::move(dimension));
    }

    std::vector<Attribute> attributes() {
        std::vector<Attribute> list;
        for (std::uint64_t left = list_length(attribute_tag); left > 0; --left) {
            Attribute attribute{.name = name(), .type = type()};
            const std::uint64_t count = number_up_to(array::max_element_size, "an attribute's length");
            const ByteView elements = take(padded(count * attribute.type.size)).first(count * attribute.type.size);
            if (attribute.type == char_type) {
                attribute = attribute_of_characters(std::move(attribute.name), elements);
            } else {
                attribute.is_list = count != 1;
                attribute.elements.append(elements);
                array::normalise(attribute.elements, {.type = attribute.type, .big_endian = true});
            }
            list.push_back(std::move(attribute));
        }
        return list;
    }

    void read_variable() {
        StoredArray stored{.variable = {.name = name()}};
        Place place;
        for (std::uint64_t left = number_up_to(array::max_axes, "a variable's number of axes"); left > 0; --left) {
            const std::uint64_t id = number();
            if (id >= inventory_.dimensions.size() || (inventory_.dimensions[id].unlimited && !stored.shape.empty())) {
                throw_damaged(fmt::format("'{}' cannot have the dimension {}", stored.variable.name, id));
            }
            const Dimension& dimension = inventory_.dimensions[id];
            place.has_records = place.has_records || dimension.unlimited;
            stored.variable.axis_names.push_back(dimension.name);
            stored.shape.push_back(dimension.unlimited ? 1 : dimension.length);
        }
        stored.variable.attributes = attributes();
        stored.variable.type = type();
        // The stated size saturates at 4 GiB, so it is worked out from the shape.
        static_cast<void>(number());
        place.begin = version_ == 1 ? word<std::uint32_t>() : word<std::uint64_t>();
        if (!array::fits(stored.shape, stored.variable.type.size) || place.begin > array::max_array_size) {
            throw_damaged(fmt::format("'{}' is larger than any file", stored.variable.name));
        }
        place.size = array::volume(stored.shape) * stored.variable.type.size;
        places_.push_back(place);
        inventory_.arrays.push_back(std::move(stored));
    }

    // Records are padded, unless they have only one variable.
    [[nodiscard]] std::uint64_t record_size() const {
        const bool has_one = std::ranges::count(places_, true, &Place::has_records) == 1;
        std::uint64_t size = 0;
        for (const Place& place : places_) {
            size += place.has_records ? (has_one ? place.size : padded(place.size)) : 0;
            if (size > array::max_array_size || place.begin < position_) {
                throw_damaged("its variables lie where none can");
            }
        }
        return size;
    }

    // How many of the stated records the file has.
    [[nodiscard]] std::uint64_t whole_records(std::uint64_t stated, std::uint64_t stride) const {
        const bool is_unstated = stated == (version_ == 5 ? UINT64_MAX : UINT32_MAX);
        std::uint64_t whole = stride == 0 ? 0 : stated;
        for (std::size_t i = 0; i < places_.size(); ++i) {
            const std::uint64_t end = places_[i].begin + places_[i].size;
            if (places_[i].has_records) {
                whole = std::min(whole, end > file_->size() ? 0 : (file_->size() - end) / stride + 1);
            } else if (end > file_->size()) {
                fail(Fault::truncated, "{}: truncated at byte {}: '{}' ends at byte {}", file_->name(), file_->size(),
                     inventory_.arrays[i].variable.name, end);
            }
        }
        if (whole < stated && stride > 0 && !is_unstated) {
            const Error error(Fault::truncated,
                              fmt::format("{}: truncated at byte {}: {} of its {} records are whole", file_->name(),
                                          file_->size(), whole, stated),
                              whole > 0 ? "--salvage keeps the whole records" : "");
            if (whole == 0) {
                throw Error(error);
            }
            context_->salvage_or_throw(error, "kept those");
        }
        return whole;
    }

    void lay_out(std::uint64_t stated_records, std::uint64_t most_kept) {
        const std::uint64_t stride = record_size();
        const auto records = static_cast<std::int64_t>(whole_records(stated_records, stride));
        for (Dimension& dimension : inventory_.dimensions) {
            dimension.length = dimension.unlimited ? records : dimension.length;
        }
        const std::uint64_t header_size = position_;
        std::uint64_t end = header_size;
        for (const Place& place : places_) {
            if (!place.has_records || records > 0) {
                end =
                    std::max(end, place.begin + padded(place.size) + (place.has_records ? (records - 1) * stride : 0));
            }
        }
        account_for_tail(inventory_, end);
        const std::uint64_t rest = file_->size() - header_size;
        std::shared_ptr<KeptData> kept;
        if (rest <= most_kept) {
            kept = std::make_shared<KeptData>(KeptData{.bytes = Bytes(take(rest)), .claim = Claim(*context_)});
            kept->claim.hold(rest);
        }
        for (std::size_t i = 0; i < places_.size(); ++i) {
            StoredArray& stored = inventory_.arrays[i];
            if (places_[i].has_records) {
                stored.shape.front() = records;
            }
            const std::uint64_t own_stride = places_[i].has_records ? stride : 0;
            if (kept && array::volume(stored.shape) > 0) {
                stored.elements =
                    std::make_shared<KeptElements>(kept, stored, places_[i].begin - header_size, own_stride);
            } else {
                stored.elements =
                    std::make_shared<ClassicElements>(inventory_.file, stored, places_[i].begin, own_stride);
            }
        }
    }

    const Context* context_;
    InputFile* file_;
    Inventory inventory_;
    std::vector<Place> places_;
    int version_ = 0;
    std::uint64_t position_ = 0;
    std::uint64_t window_begin_ = 0;
    Bytes window_;
};

}  // namespace

bool is_classic(ByteView head) {
    return head.size() >= 4 && as_text(head).starts_with("CDF") && (head[3] == 1 || head[3] == 2 || head[3] == 5);
}

Inventory read_classic(const Context& context, const InputPointer& file, std::uint64_t most_kept) {
    return Parser(context, file).parse(most_kept);
}

}  // namespace muster::formats::netcdf
