#include <muster/formats/array/hdf5/helper/types.hpp>

#include <array>

namespace muster::formats::hdf5::source {
namespace {

using array::Kind;
using array::StoredType;
using gridded::Datatype;
using Class = Datatype::Class;

// Nothing if it has a line break, which would end it in a type's text.
std::optional<std::string> own_line(char* from_library) {
    const std::unique_ptr<char, decltype(&H5free_memory)> owned(from_library, H5free_memory);
    const std::string text = owned ? owned.get() : "";
    return text.find('\n') == std::string::npos ? std::optional(text) : std::nullopt;
}

bool fills_its_bytes(hid_t type) { return H5Tget_offset(type) == 0 && H5Tget_precision(type) == 8 * H5Tget_size(type); }

std::optional<StoredType> real_type(hid_t type) {
    struct Format {
        std::size_t size;
        std::size_t exponent_bits;
        std::size_t mantissa_bits;
        Kind kind;
    };
    constexpr std::array<Format, 5> formats{{{2, 5, 10, Kind::real},
                                             {4, 8, 23, Kind::real},
                                             {8, 11, 52, Kind::real},
                                             {16, 15, 64, Kind::x87_extended},
                                             {16, 15, 112, Kind::binary128}}};
    std::size_t sign = 0;
    std::size_t exponent = 0;
    std::size_t exponent_bits = 0;
    std::size_t mantissa = 0;
    std::size_t mantissa_bits = 0;
    checked(H5Tget_fields(type, &sign, &exponent, &exponent_bits, &mantissa, &mantissa_bits));
    const H5T_order_t order = H5Tget_order(type);
    for (const Format& format : formats) {
        if (format.size == H5Tget_size(type) && format.exponent_bits == exponent_bits &&
            format.mantissa_bits == mantissa_bits && mantissa == 0 && exponent == mantissa_bits &&
            sign == exponent + exponent_bits && H5Tget_ebias(type) == (std::size_t{1} << (exponent_bits - 1)) - 1 &&
            (order == H5T_ORDER_LE || order == H5T_ORDER_BE)) {
            return StoredType{{format.kind, format.size}, order == H5T_ORDER_BE};
        }
    }
    return std::nullopt;
}

std::optional<Datatype> integer_type(hid_t type, Class family) {
    const bool is_signed = family == Class::number && H5Tget_sign(type) == H5T_SGN_2;
    const std::size_t size = H5Tget_size(type);
    const StoredType stored{{is_signed ? Kind::signed_integer : Kind::unsigned_integer, size},
                            size > 1 && H5Tget_order(type) == H5T_ORDER_BE};
    return fills_its_bytes(type) ? std::optional(Datatype{.family = family, .stored = stored}) : std::nullopt;
}

Datatype sized(hid_t type, Class family) {
    return {.family = family, .stored = {{Kind::characters, H5Tget_size(type)}}};
}

Datatype string_type(hid_t type) {
    Datatype string = sized(type, Class::string);
    string.stored.type = H5Tis_variable_str(type) > 0 ? array::string_type : string.stored.type;
    string.is_utf8 = H5Tget_cset(type) == H5T_CSET_UTF8;
    const H5T_str_t padding = H5Tget_strpad(type);
    if (padding != H5T_STR_NULLPAD) {
        string.padding = padding == H5T_STR_SPACEPAD ? Datatype::Padding::spaces : Datatype::Padding::null_terminated;
    }
    return string;
}

std::optional<Datatype> enumeration_type(hid_t type) {
    std::optional<Datatype> whole = read_type(Handle(H5Tget_super(type)));
    if (!whole || whole->family != Class::number || whole->stored.type.kind == Kind::real ||
        whole->stored.type.size != H5Tget_size(type)) {
        return std::nullopt;
    }
    whole->family = Class::enumeration;
    const array::ElementType& base = whole->stored.type;
    for (int i = 0; i < checked(H5Tget_nmembers(type)); ++i) {
        Bytes value = array::bytes_of<std::uint64_t>(0);
        checked(H5Tget_member_value(type, i, value.data()));
        array::normalise(ByteSpan(value).first(base.size), whole->stored);
        const bool is_negative = base.kind == Kind::signed_integer && value[base.size - 1] >= 0x80;
        std::fill(value.begin() + base.size, value.end(), is_negative ? 0xFF : 0);
        const std::optional<std::string> name = own_line(H5Tget_member_name(type, i));
        if (!name) {
            return std::nullopt;
        }
        whole->members.push_back({load<std::int64_t>(value.data()), *name});
    }
    // The library reorders them as it likes.
    std::ranges::sort(whole->members, {}, &Datatype::Member::number);
    return whole;
}

// False if the part cannot be one.
bool add_part(Datatype& whole, hid_t type) {
    std::optional<Datatype> part = read_type(type);
    if (!part || part->stored.type.kind == Kind::string) {
        return false;
    }
    whole.parts.push_back(std::move(*part));
    return true;
}

std::optional<Datatype> compound_type(hid_t type) {
    Datatype whole = sized(type, Class::compound);
    for (int i = 0; i < checked(H5Tget_nmembers(type)); ++i) {
        const std::optional<std::string> name = own_line(H5Tget_member_name(type, i));
        if (!name || !add_part(whole, Handle(H5Tget_member_type(type, i)))) {
            return std::nullopt;
        }
        whole.members.push_back({static_cast<std::int64_t>(H5Tget_member_offset(type, i)), *name});
    }
    return whole;
}

std::optional<Datatype> array_type(hid_t type) {
    Datatype whole = sized(type, Class::array);
    std::array<hsize_t, H5S_MAX_RANK> lengths{};
    const int axes = checked(H5Tget_array_dims2(type, lengths.data()));
    whole.shape.assign(lengths.begin(), lengths.begin() + axes);
    return add_part(whole, Handle(H5Tget_super(type))) ? std::optional(whole) : std::nullopt;
}

std::optional<Datatype> opaque_type(hid_t type) {
    const std::optional<std::string> tag = own_line(H5Tget_tag(type));
    Datatype whole = sized(type, Class::opaque);
    whole.tag = tag.value_or("");
    return tag ? std::optional(whole) : std::nullopt;
}

std::optional<Datatype> any_type(hid_t type) {
    switch (H5Tget_class(type)) {
        case H5T_INTEGER:
            return integer_type(type, Class::number);
        case H5T_BITFIELD:
            return integer_type(type, Class::bitfield);
        case H5T_FLOAT: {
            const std::optional<StoredType> real = real_type(type);
            return real ? std::optional(Datatype{.stored = *real}) : std::nullopt;
        }
        case H5T_STRING:
            return string_type(type);
        case H5T_ENUM:
            return enumeration_type(type);
        case H5T_COMPOUND:
            return compound_type(type);
        case H5T_ARRAY:
            return array_type(type);
        case H5T_OPAQUE:
            return opaque_type(type);
        default:
            return std::nullopt;
    }
}

}  // namespace

std::optional<Datatype> read_type(hid_t type) {
    std::optional<Datatype> found = any_type(type);
    return found && found->stored.type.is_valid() ? found : std::nullopt;
}

haddr_t address_of_type(hid_t type) {
    if (checked(H5Tcommitted(type)) == 0) {
        return HADDR_UNDEF;
    }
    H5O_info_t info{};
    checked(H5Oget_info2(type, &info, H5O_INFO_BASIC));
    return info.addr;
}

std::string_view describe_type(hid_t type) {
    if (H5Tdetect_class(type, H5T_REFERENCE) > 0) {
        return "a type with references";
    }
    const bool has_strings = H5Tget_class(type) != H5T_STRING && H5Tdetect_class(type, H5T_STRING) > 0;
    return H5Tdetect_class(type, H5T_VLEN) > 0 || has_strings ? "a type with parts of variable length"
                                                              : "a type of unusual size or precision";
}

array::Coords shape_of(hid_t space) {
    std::array<hsize_t, H5S_MAX_RANK> lengths{};
    const int axes = checked(H5Sget_simple_extent_dims(space, lengths.data(), nullptr));
    return {lengths.begin(), lengths.begin() + axes};
}

std::vector<std::string> read_strings(hid_t type, hid_t space, const std::function<herr_t(void*)>& read) {
    std::vector<char*> pointers(checked(H5Sget_simple_extent_npoints(space)));
    if (pointers.empty()) {
        return {};
    }
    checked(read(static_cast<void*>(pointers.data())));
    std::vector<std::string> texts;
    for (const char* text : pointers) {
        texts.emplace_back(text == nullptr ? "" : text);
    }
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, static_cast<void*>(pointers.data()));
    return texts;
}

}  // namespace muster::formats::hdf5::source
