#include <muster/array/conventions/unpacking.hpp>

#include <muster/array/conventions/meaning.hpp>
#include <muster/array/numbers.hpp>

#include <cmath>

namespace muster::array {
namespace {

bool is_between(double number, const std::array<double, 2>& ends) { return !(number < ends[0] || number > ends[1]); }

ElementType unpacked_type(const Variable& variable) {
    if (Packing::of(variable).changes_nothing()) {
        return number_type_of(variable);
    }
    const auto is_float = [&](std::string_view name) {
        const Attribute* found = find_attribute(variable.attributes, name);
        return found == nullptr || found->type == type_of<float>();
    };
    const bool fits_float = variable.type.size <= 2 || variable.type == type_of<float>();
    return fits_float && is_float("scale_factor") && is_float("add_offset") ? type_of<float>() : type_of<double>();
}

// An integer needs one that no valid cell has.
Bytes integer_fill(const Variable& variable, const ElementType& type) {
    const ValidRange range = valid_range_of(variable);
    const std::vector<Bytes> stated = fill_values(variable);
    Bytes fill = stated.empty() ? Bytes() : stated.front();
    with_number_type(type, [&]<class Number>(Number) {
        for (const Number end : {std::numeric_limits<Number>::lowest(), std::numeric_limits<Number>::max()}) {
            fill = fill.empty() && !is_between(static_cast<double>(end), range.stored) ? bytes_of(end) : fill;
        }
    });
    return fill;
}

template <class Real>
void unpack_as(std::span<const double> numbers, Packing packing, const ValidRange& range, Real fill, ByteSpan to) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        // In the type of the result, as other readers reckon.
        auto value = static_cast<Real>(numbers[i]);
        value = packing.changes_nothing()
                    ? value
                    : value * static_cast<Real>(packing.scale) + static_cast<Real>(packing.offset);
        const bool is_valid = is_between(numbers[i], range.stored) && is_between(value, range.unpacked);
        store(&to[i * sizeof(Real)], is_valid ? value : fill);
    }
}

}  // namespace

bool ValidRange::has(double number, const Packing& packing) const {
    return !std::isnan(number) && is_between(number, stored) &&
           is_between(number * packing.scale + packing.offset, unpacked);
}

ValidRange valid_range_of(const Variable& variable) {
    ValidRange range;
    const bool is_packed = !Packing::of(variable).changes_nothing();
    const auto take = [&](std::string_view name, std::size_t count, std::size_t index, std::size_t end) {
        const Attribute* found = find_attribute(variable.attributes, name);
        if (found == nullptr || found->count() != count || found->type.is_text()) {
            return;
        }
        const ElementType type = found->type == variable.type ? number_type_of(variable) : found->type;
        auto number = static_cast<double>(to_number(type, found->element(index)).value_or(NAN).real());
        // A limit of 0.1 allows the float that was written for 0.1.
        number = variable.type == type_of<float>() && std::abs(number) < 1e38 ? static_cast<float>(number) : number;
        // Against CF, some give it in floats beside packed integers. Those can only be unpacked values.
        const bool is_unpacked = is_packed && type.kind == Kind::real && variable.type.kind != Kind::real;
        (is_unpacked ? range.unpacked : range.stored).at(end) = number;
    };
    take("valid_min", 1, 0, 0);
    take("valid_max", 1, 0, 1);
    take("valid_range", 2, 0, 0);
    take("valid_range", 2, 1, 1);
    return range;
}

std::optional<UnpackedForm> unpacked_form(std::span<const Variable* const> definitions) {
    const Variable& first = *definitions.front();
    UnpackedForm form{.type = unpacked_type(first)};
    bool is_needed = false;
    bool has_floats = false;
    for (const Variable* variable : definitions) {
        if (variable->type.size > 8 || !with_number_type(variable->type, [](auto /*zero*/) {}) ||
            text_attribute(variable->attributes, type_attribute).find("enum") != std::string_view::npos) {
            return std::nullopt;
        }
        const ElementType own = unpacked_type(*variable);
        const bool has_other_fills =
            variable->type == first.type && !std::ranges::is_permutation(fill_values(*variable), fill_values(first));
        is_needed = is_needed || has_other_fills || own != variable->type ||
                    !Packing::of(*variable).changes_nothing() || valid_range_of(*variable).is_stated();
        has_floats = has_floats || variable->type.kind == Kind::real;
        // One file's integer fill value may be a true value in another.
        form.type = own == form.type && (!has_other_fills || own.kind == Kind::real) ? own : type_of<double>();
        form.fill = form.fill.empty() ? integer_fill(*variable, own) : form.fill;
    }
    // A NaN that was stored is a finding, and no missing value. So the fill value is then another NaN.
    const std::uint32_t payload = has_floats ? 1 : 0;
    if (form.type.kind == Kind::real) {
        form.fill =
            form.type.size == 4 ? bytes_of(0x7FC0'0000U | payload) : bytes_of(0x7FF8'0000'0000'0000ULL | payload);
    }
    return is_needed ? std::optional(form) : std::nullopt;
}

Recoding unpacking(const Variable& stored, const UnpackedForm& form) {
    Recoding recoding{.variable = stored};
    store_plainly(recoding.variable, form.type, form.fill);
    const bool has_range = !form.keeps_invalid_floats || stored.type.kind != Kind::real;
    recoding.convert = [form, type = number_type_of(stored), fills = fill_values(stored), packing = Packing::of(stored),
                        range = has_range ? valid_range_of(stored) : ValidRange()](ByteView from, ByteSpan to) {
        thread_local Buffer<double> numbers;
        numbers.clear();
        append_numbers(type, from, fills, numbers);
        if (form.type == type_of<float>()) {
            unpack_as(numbers, packing, range, load<float>(form.fill.data()), to);
        } else if (form.type == type_of<double>()) {
            unpack_as(numbers, packing, range, load<double>(form.fill.data()), to);
        } else {
            std::ranges::copy(from, to.begin());
        }
        const bool is_integer = form.type.kind != Kind::real;
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            const auto is_its = [&](const Bytes& fill) {
                return std::ranges::equal(fill, from.subspan(i * type.size, type.size));
            };
            if (std::isnan(numbers[i]) ? std::ranges::any_of(fills, is_its)
                                       : is_integer && !is_between(numbers[i], range.stored)) {
                std::ranges::copy(form.fill, &to[i * form.type.size]);
            }
        }
        return true;
    };
    return recoding;
}

}  // namespace muster::array
