#include <muster/formats/array/netcdf/module/types.hpp>

#include <array>
#include <bit>

namespace muster::formats::netcdf::writer {
namespace {

using array::ElementType;
using array::Kind;
using gridded::Datatype;
using Class = Datatype::Class;

nc_type atomic_type(const ElementType& type) {
    constexpr std::array<nc_type, 4> signed_types{NC_BYTE, NC_SHORT, NC_INT, NC_INT64};
    constexpr std::array<nc_type, 4> unsigned_types{NC_UBYTE, NC_USHORT, NC_UINT, NC_UINT64};
    switch (type.kind) {
        case Kind::boolean:
        case Kind::signed_integer:
            return signed_types.at(std::countr_zero(type.size));
        case Kind::unsigned_integer:
            return unsigned_types.at(std::countr_zero(type.size));
        case Kind::real:
            return type.size == 4 ? NC_FLOAT : NC_DOUBLE;
        default:
            return type.kind == Kind::string ? NC_STRING : NC_CHAR;
    }
}

const Datatype& element_of(const Datatype& member) {
    return member.family == Class::array ? member.parts.front() : member;
}

}  // namespace

std::vector<std::string> Types::define_named(std::map<std::string, Datatype> types) {
    // A compound's members come before it.
    for (std::size_t left = 0; std::exchange(left, types.size()) != types.size();) {
        std::erase_if(types, [&](const auto& named) {
            const bool is_ready = is_free(named.first) && can_define(named.second);
            if (is_ready) {
                define(named.first, named.second);
            }
            return is_ready;
        });
    }
    std::vector<std::string> rest;
    std::ranges::transform(types, std::back_inserter(rest), [](const auto& named) { return named.first; });
    return rest;
}

std::optional<nc_type> Types::find(const Datatype& type) const {
    const auto found = defined_.find(type.name);
    return found != defined_.end() && found->second.first == type.unnamed() ? std::optional(found->second.second)
                                                                            : std::nullopt;
}

nc_type Types::usual(const ElementType& type) {
    if (type.kind != Kind::complex) {
        return atomic_type(type);
    }
    Datatype complex = Datatype::of(type);
    for (complex.name = type.name();; complex.name += '_') {
        if (const std::optional<nc_type> known = find(complex)) {
            return *known;
        }
        if (is_free(complex.name)) {
            return define(complex.name, complex.unnamed());
        }
    }
}

bool Types::is_free(const std::string& path) const {
    return allows_name(gridded::leaf_of(path)) && !file_->variables.contains(path) && !file_->groups.contains(path) &&
           !dimensions_->has(path) && !defined_.contains(path);
}

std::optional<nc_type> Types::of_member(const Datatype& type) const {
    const ElementType& element = type.stored.type;
    if (type.family == Class::number || type.family == Class::string) {
        const bool is_atomic = holds(element) && !is_wide_text(element) && !type.stored.big_endian;
        return is_atomic ? std::optional(atomic_type(element)) : std::nullopt;
    }
    const auto named = std::ranges::find(defined_, type, [](const auto& known) { return known.second.first; });
    return named == defined_.end() ? std::nullopt : std::optional(named->second.second);
}

bool Types::can_define(const Datatype& type) const {
    return (type.family == Class::enumeration || type.family == Class::compound ||
            (type.family == Class::opaque && type.tag.empty())) &&
           !type.stored.big_endian && std::ranges::all_of(type.members, allows_name, &Datatype::Member::name) &&
           std::ranges::all_of(type.parts,
                               [&](const Datatype& part) { return of_member(element_of(part)).has_value(); });
}

nc_type Types::define(const std::string& path, const Datatype& type) {
    const int group = file_->groups.at(gridded::group_of(path));
    const std::string name = gridded::leaf_of(path);
    nc_type id = 0;
    if (type.family == Class::enumeration) {
        file_->check(nc_def_enum(group, atomic_type(type.stored.type), name.c_str(), &id), path);
    } else if (type.family == Class::opaque) {
        file_->check(nc_def_opaque(group, type.stored.type.size, name.c_str(), &id), path);
    } else {
        file_->check(nc_def_compound(group, type.stored.type.size, name.c_str(), &id), path);
    }
    for (std::size_t i = 0; i < type.members.size(); ++i) {
        const Datatype::Member& member = type.members[i];
        if (type.family == Class::enumeration) {
            // On a little-endian machine, a narrower number is the start of a wider one.
            file_->check(nc_insert_enum(group, id, member.name.c_str(), &member.number), path);
            continue;
        }
        const std::vector<int> shape(type.parts[i].shape.begin(), type.parts[i].shape.end());
        file_->check(nc_insert_array_compound(group, id, member.name.c_str(), member.number,
                                              of_member(element_of(type.parts[i])).value_or(NC_NAT),
                                              static_cast<int>(shape.size()), shape.data()),
                     path);
    }
    defined_.emplace(path, std::pair(type, id));
    return id;
}

}  // namespace muster::formats::netcdf::writer
