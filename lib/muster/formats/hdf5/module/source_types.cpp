#include <muster/formats/hdf5/module/source_types.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/parse.hpp>

#include <array>

namespace muster::formats::hdf5::source {
namespace {

using array::Attribute;
using array::Kind;
using array::StoredType;

std::string member_name(hid_t type, unsigned index) {
    const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(type, index), H5free_memory);
    return name ? lower_case(name.get()) : "";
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

std::optional<StoredType> complex_type(hid_t type) {
    if (H5Tget_nmembers(type) != 2) {
        return std::nullopt;
    }
    const std::string names = member_name(type, 0) + " " + member_name(type, 1);
    const Handle real(H5Tget_member_type(type, 0));
    const Handle imaginary(H5Tget_member_type(type, 1));
    const std::size_t size = H5Tget_size(real);
    if ((names != "r i" && names != "re im" && names != "real imag") || H5Tget_class(real) != H5T_FLOAT ||
        H5Tequal(real, imaginary) <= 0 || H5Tget_member_offset(type, 0) != 0 || H5Tget_member_offset(type, 1) != size ||
        H5Tget_size(type) != 2 * size) {
        return std::nullopt;
    }
    const std::optional<StoredType> part = real_type(real);
    return part ? std::optional(StoredType{{Kind::complex, 2 * size}, part->big_endian}) : std::nullopt;
}

std::optional<StoredType> enumerated_type(hid_t type) {
    const auto has_member = [&](unsigned value, std::string_view name) {
        std::uint8_t found = 0;
        return member_name(type, value) == name && H5Tget_member_value(type, value, &found) >= 0 && found == value;
    };
    if (H5Tget_size(type) == 1 && H5Tget_nmembers(type) == 2 && has_member(0, "false") && has_member(1, "true")) {
        return StoredType{array::type_of<bool>()};
    }
    return stored_type(Handle(H5Tget_super(type)));
}

std::optional<StoredType> any_type(hid_t type) {
    const std::size_t size = H5Tget_size(type);
    switch (const H5T_class_t family = H5Tget_class(type)) {
        case H5T_INTEGER:
        case H5T_BITFIELD: {
            const bool is_signed = family == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_2;
            const StoredType stored{{is_signed ? Kind::signed_integer : Kind::unsigned_integer, size},
                                    H5Tget_order(type) == H5T_ORDER_BE};
            return fills_its_bytes(type) ? std::optional(stored) : std::nullopt;
        }
        case H5T_FLOAT:
            return real_type(type);
        case H5T_STRING:
            return H5Tis_variable_str(type) > 0 ? StoredType{array::string_type} : StoredType{{Kind::characters, size}};
        case H5T_COMPOUND:
            return complex_type(type);
        case H5T_ENUM:
            return enumerated_type(type);
        default:
            return std::nullopt;
    }
}

std::optional<Attribute> read_attribute(hid_t object, const std::string& name) {
    constexpr std::int64_t largest = std::int64_t{1} << 28U;
    const Handle handle(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(handle));
    const Handle space(H5Aget_space(handle));
    const std::optional<StoredType> stored = stored_type(type);
    const hssize_t count = checked(H5Sget_simple_extent_npoints(space));
    if (!stored || count > largest / static_cast<std::int64_t>(stored->type.size)) {
        return std::nullopt;
    }
    Attribute attribute{.name = name, .type = stored->type};
    if (stored->type.kind == Kind::string) {
        attribute =
            Attribute::texts(name, read_strings(type, space, [&](void* to) { return H5Aread(handle, type, to); }));
    } else if (count > 0) {
        attribute.elements.resize(count * stored->type.size);
        checked(H5Aread(handle, type, attribute.elements.data()));
        array::normalise(attribute.elements, *stored);
    }
    attribute.is_list = H5Sget_simple_extent_type(space) != H5S_SCALAR;
    if (stored->type.kind == Kind::characters && (count == 0 || !attribute.is_list)) {
        return attribute_of_characters(name, attribute.elements);
    }
    return attribute;
}

}  // namespace

std::optional<StoredType> stored_type(hid_t type) {
    const std::optional<StoredType> stored = any_type(type);
    return stored && stored->type.is_valid() ? stored : std::nullopt;
}

std::string_view describe_type(hid_t type) {
    switch (H5Tget_class(type)) {
        case H5T_COMPOUND:
            return "a compound type";
        case H5T_ARRAY:
            return "an array type";
        case H5T_VLEN:
            return "a type of variable length";
        case H5T_REFERENCE:
            return "a reference type";
        case H5T_OPAQUE:
            return "an opaque type";
        default:
            return "a type of unusual size or precision";
    }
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

std::vector<Attribute> read_attributes(hid_t object, const std::string& owner, std::vector<std::string>& omissions) {
    using Names = std::vector<std::pair<std::uint32_t, std::string>>;
    Names names;
    const auto add = [](hid_t /*object*/, const char* name, const H5A_info_t* info, void* list) -> herr_t {
        static_cast<Names*>(list)->emplace_back(info->corder_valid ? info->corder : 0, name);
        return 0;
    };
    checked(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names));
    std::ranges::sort(names);
    std::vector<Attribute> attributes;
    for (const auto& [order, name] : names) {
        if (name == "DIMENSION_LIST" || name == "REFERENCE_LIST") {
            continue;
        }
        if (std::optional<Attribute> attribute = read_attribute(object, name)) {
            if (attribute->count() > 3 && H5Sget_simple_extent_ndims(Handle(
                                              H5Aget_space(Handle(H5Aopen(object, name.c_str(), H5P_DEFAULT))))) > 1) {
                omissions.push_back(fmt::format("attribute '{}' of {} becomes a flat list", name, owner));
            }
            attributes.push_back(std::move(*attribute));
        } else {
            omissions.push_back(
                fmt::format("attribute '{}' of {} is left out: muster has no type for it", name, owner));
        }
    }
    return attributes;
}

std::vector<haddr_t> read_scales(hid_t dataset, std::size_t axes) {
    if (axes == 0 || checked(H5Aexists(dataset, "DIMENSION_LIST")) == 0) {
        return {};
    }
    const Handle list(H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT));
    const Handle space(H5Aget_space(list));
    const Handle type(H5Tvlen_create(H5T_STD_REF_OBJ));
    std::vector<hvl_t> references(axes);
    if (H5Sget_simple_extent_npoints(space) != std::ssize(references)) {
        return {};
    }
    try {
        checked(H5Aread(list, type, references.data()));
    } catch (const Malformed&) {
        // Another kind of attribute by that name. A disk that fails is no `Malformed`.
        return {};
    }
    std::vector<haddr_t> addresses;
    for (const hvl_t& axis : references) {
        addresses.push_back(axis.len > 0 ? *static_cast<const hobj_ref_t*>(axis.p) : HADDR_UNDEF);
    }
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, references.data());
    return addresses;
}

}  // namespace muster::formats::hdf5::source
