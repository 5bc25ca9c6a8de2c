#include <muster/formats/array/hdf5/module/types.hpp>

#include <muster/array/view.hpp>

#include <array>

namespace muster::formats::hdf5::writer {

using array::Kind;
using gridded::Datatype;
using Class = Datatype::Class;

void Types::commit(hid_t file, const std::string& path, const Datatype& type, hid_t link_creation) {
    const Checker& check = *check_;
    const Id creation = check.own(H5Pcreate(H5P_DATATYPE_CREATE));
    check(H5Pset_obj_track_times(creation, false));
    Id made = make(type);
    check(H5Tcommit2(file, path.c_str(), made, link_creation, creation, H5P_DEFAULT));
    named_.emplace(path, std::pair(type, std::move(made)));
}

bool Types::can_make(const Datatype& type) const {
    return type.name.empty() || (has_named(type.name) && named_.at(type.name).first == type.unnamed());
}

Id Types::real(std::size_t size, std::size_t exponent_bits, std::size_t mantissa_bits) const {
    const Checker& check = *check_;
    const std::size_t sign_bit = exponent_bits + mantissa_bits;
    Id type = check.own(H5Tcopy(H5T_IEEE_F64LE));
    // The fields must lie within the precision, and that within the size, after every call.
    check(H5Tset_size(type, 16));
    check(H5Tset_precision(type, 128));
    check(H5Tset_fields(type, sign_bit, mantissa_bits, exponent_bits, 0, mantissa_bits));
    check(H5Tset_precision(type, sign_bit + 1));
    check(H5Tset_size(type, size));
    check(H5Tset_ebias(type, (std::size_t{1} << (exponent_bits - 1)) - 1));
    return type;
}

Id Types::number(const array::StoredType& stored, bool is_bitfield) const {
    const Checker& check = *check_;
    const auto [kind, size] = stored.type;
    Id type;
    if (kind == Kind::x87_extended) {
        type = real(16, 15, 64);
        check(H5Tset_norm(type, H5T_NORM_NONE));
    } else if (kind == Kind::binary128) {
        type = real(16, 15, 112);
    } else if (kind == Kind::real) {
        type = size == 2 ? real(2, 5, 10) : check.own(H5Tcopy(size == 4 ? H5T_IEEE_F32LE : H5T_IEEE_F64LE));
    } else {
        const hid_t integer = kind == Kind::signed_integer ? H5T_STD_I64LE : H5T_STD_U64LE;
        type = check.own(H5Tcopy(is_bitfield ? H5T_STD_B64LE : integer));
        check(H5Tset_size(type, size));
    }
    check(H5Tset_order(type, stored.big_endian ? H5T_ORDER_BE : H5T_ORDER_LE));
    return type;
}

Id Types::string(const Datatype& type) const {
    constexpr std::array paddings{H5T_STR_NULLTERM, H5T_STR_NULLPAD, H5T_STR_SPACEPAD};
    const Checker& check = *check_;
    Id made = check.own(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(made, type.stored.type.kind == Kind::string ? H5T_VARIABLE : type.stored.type.size));
    check(H5Tset_strpad(made, paddings.at(static_cast<std::size_t>(type.padding))));
    check(H5Tset_cset(made, type.is_utf8 ? H5T_CSET_UTF8 : H5T_CSET_ASCII));
    return made;
}

Id Types::enumeration(const Datatype& type) const {
    const Checker& check = *check_;
    Id made = check.own(H5Tenum_create(number(type.stored, false)));
    for (const Datatype::Member& member : type.members) {
        Bytes value = array::bytes_of(member.number);
        array::normalise(ByteSpan(value).first(type.stored.type.size), type.stored);  // Turns big-endian ones.
        check(H5Tenum_insert(made, member.name.c_str(), value.data()));
    }
    return made;
}

Id Types::make(const Datatype& type) const {
    const Checker& check = *check_;
    if (!type.name.empty()) {
        const hid_t named = named_.at(type.name).second;
        check(H5Iinc_ref(named));
        return Id(named);
    }
    Id made;
    switch (type.family) {
        case Class::string:
            return string(type);
        case Class::enumeration:
            return enumeration(type);
        case Class::opaque:
            made = check.own(H5Tcreate(H5T_OPAQUE, type.stored.type.size));
            check(H5Tset_tag(made, type.tag.c_str()));
            return made;
        case Class::array: {
            const std::vector<hsize_t> shape(type.shape.begin(), type.shape.end());
            return check.own(
                H5Tarray_create2(make(type.parts.front()), static_cast<unsigned>(shape.size()), shape.data()));
        }
        case Class::compound:
            made = check.own(H5Tcreate(H5T_COMPOUND, type.stored.type.size));
            for (std::size_t i = 0; i < type.members.size(); ++i) {
                check(H5Tinsert(made, type.members[i].name.c_str(), type.members[i].number, make(type.parts[i])));
            }
            return made;
        default:
            return number(type.stored, type.family == Class::bitfield);
    }
}

}  // namespace muster::formats::hdf5::writer
