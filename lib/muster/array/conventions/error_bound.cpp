#include <muster/array/conventions/error_bound.hpp>

#include <muster/array/codec/default_arithmetic.hpp>
#include <muster/array/conventions/unpacking.hpp>

namespace muster::array {
namespace {

constexpr std::string_view tolerance_attribute = "muster_tolerance";
constexpr std::string_view relative_attribute = "muster_relative_tolerance";
constexpr std::string_view quantum_attribute = "muster_quantum";
constexpr std::string_view bits_attribute = "quantization_nsb";
constexpr std::string_view digits_attribute = "quantization_nsd";
// What the netCDF library writes in the place of those two.
constexpr std::array<std::string_view, 2> bits_attributes{bits_attribute, "_QuantizeBitRoundNumberOfSignificantBits"};
constexpr std::array<std::string_view, 3> digits_attributes{digits_attribute,
                                                            "_QuantizeBitGroomNumberOfSignificantDigits",
                                                            "_QuantizeGranularBitRoundNumberOfSignificantDigits"};

// 0 unless there is one of these attributes, and it is a number above 0.
double stated_number(const Variable& variable, std::span<const std::string_view> names) {
    for (const std::string_view name : names) {
        const Attribute* found = find_attribute(variable.attributes, name);
        const auto number =
            found != nullptr && found->count() == 1 ? to_number(found->type, found->element(0)) : std::nullopt;
        if (number && std::isgreater(number->real(), 0)) {
            return static_cast<double>(number->real());
        }
    }
    return 0;
}

double stated_number(const Variable& variable, std::string_view name) { return stated_number(variable, {&name, 1}); }

void restate(Variable& variable, Attribute attribute) {
    const auto known = std::ranges::find(variable.attributes, attribute.name, &Attribute::name);
    if (known == variable.attributes.end()) {
        variable.attributes.push_back(std::move(attribute));
    } else {
        *known = std::move(attribute);
    }
}

template <class Number>
void restate(Variable& variable, std::string_view name, Number number) {
    if (number > 0) {
        restate(variable, Attribute::number(std::string(name), number));
    }
}

// Never less than the true sum.
double sum_of_bounds(double a, double b) {
    const double sum = a + b;
    return sum - std::max(a, b) < std::min(a, b) ? std::nextafter(sum, HUGE_VAL) : sum;
}

void add_error(const Precision& precision, ErrorBound& bound) {
    bound.absolute = sum_of_bounds(bound.absolute, precision.tolerance);
    if (precision.keepbits > 0) {
        // The new error is relative to a value that has the old one in it.
        const double more = std::ldexp(1.0, -precision.keepbits - 1);
        bound.absolute = sum_of_bounds(bound.absolute, bound.absolute * more);
        bound.relative = sum_of_bounds(sum_of_bounds(bound.relative, bound.relative * more), more);
    }
}

void record_bound(const ErrorBound& bound, Variable& variable) {
    restate(variable, tolerance_attribute, bound.absolute);
    restate(variable, relative_attribute, bound.relative);
}

void forget_lattice(Variable& variable) {
    const auto remove = [&](std::string_view name) { remove_attribute(variable, name); };
    std::ranges::for_each(bits_attributes, remove);
    std::ranges::for_each(digits_attributes, remove);
    remove(quantization_attribute);
    remove(quantum_attribute);
}

}  // namespace

ErrorBound ErrorBound::of(const Variable& variable) {
    const double bits = stated_number(variable, bits_attributes);
    const double digits = stated_number(variable, digits_attributes);
    return {.absolute = stated_number(variable, tolerance_attribute),
            .relative = std::max({stated_number(variable, relative_attribute), bits > 0 ? std::exp2(-bits - 1) : 0,
                                  digits > 0 ? std::pow(10, 1 - digits) / 2 : 0})};
}

std::string obstacle_to_rounding(const Variable& variable) {
    if (mantissa_bits(variable.type) == 0) {
        return "is " + variable.type.name() + ", and only float32 and float64 are rounded";
    }
    return Packing::of(variable).changes_nothing() ? "" : "is packed, so its stored values are not what it means";
}

std::shared_ptr<const Rounding> begin_rounding(Variable& variable, const Precision& precision, bool is_for_native,
                                               ByteView filler) {
    const DefaultArithmetic arithmetic;
    if (precision.keepbits > 0 ? precision.keepbits >= mantissa_bits(variable.type) : precision.tolerance == 0) {
        return nullptr;
    }
    Rounding::Rules rules{.type = variable.type,
                          .precision = precision,
                          .lattice = lattice_for(precision, is_for_native),
                          .reserved = fill_values(variable),
                          .valid_range = valid_range_of(variable).stored};
    if (!filler.empty()) {
        rules.reserved.emplace_back(filler);
    }
    const int bits_before = lattice_of(variable).keepbits;
    ErrorBound bound = ErrorBound::of(variable);
    add_error(precision, bound);
    forget_lattice(variable);
    remove_attribute(variable, actual_range);
    record_bound(bound, variable);
    restate(variable, quantum_attribute, rules.lattice.quantum);
    if (precision.keepbits > 0) {
        restate(variable, Attribute::text(std::string(quantization_attribute), std::string(quantization_variable)));
        restate<std::int32_t>(variable, bits_attribute,
                              bits_before > 0 ? std::min(bits_before, precision.keepbits) : precision.keepbits);
    }
    return std::make_shared<Rounding>(std::move(rules));
}

Lattice lattice_of(const Variable& variable) {
    if (const double bits = stated_number(variable, bits_attributes);
        bits >= 1 && bits < mantissa_bits(variable.type)) {
        return {.keepbits = static_cast<int>(bits)};
    }
    const double quantum = stated_number(variable, quantum_attribute);
    return {.quantum = std::isnormal(quantum) ? quantum : 0};
}

void share_error_bounds(Variable& a, Variable& b) {
    if (a.attributes == b.attributes) {
        return;
    }
    const ErrorBound x = ErrorBound::of(a);
    const ErrorBound y = ErrorBound::of(b);
    const double quantum = std::max(lattice_of(a).quantum, lattice_of(b).quantum);
    const auto [fewer, more] = std::minmax({lattice_of(a).keepbits, lattice_of(b).keepbits});
    for (Variable* variable : {&a, &b}) {
        record_bound({std::max(x.absolute, y.absolute), std::max(x.relative, y.relative)}, *variable);
        restate(*variable, quantum_attribute, quantum);
        if (find_attribute(variable->attributes, bits_attribute) != nullptr) {
            restate<std::int32_t>(*variable, bits_attribute, fewer > 0 ? fewer : more);
        }
    }
}

}  // namespace muster::array
