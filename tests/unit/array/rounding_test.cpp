#include <support/folder.hpp>
#include <support/property.hpp>
#include <support/test.hpp>

#include <muster/array/codec/quantiser.hpp>
#include <muster/array/codec/tile_codec.hpp>
#include <muster/array/conventions/error_bound.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/reader.hpp>
#include <muster/array/writer.hpp>

#include <cfenv>
#include <numeric>
#include <random>

namespace muster::test {
namespace {

using namespace array;

template <class Real>
ByteSpan bytes_in(std::vector<Real>& values) {
    return {reinterpret_cast<std::uint8_t*>(values.data()), values.size() * sizeof(Real)};
}

// A variable, its values and a precision, all of about one magnitude, which may be any that the type has.
template <class Real>
struct RoundingCase {
    using Limits = std::numeric_limits<Real>;

    RoundingCase() {
        const int least = Limits::min_exponent - Limits::digits;
        const auto exponent = static_cast<int>(pick::one_of<std::int64_t>(
            {pick::between(least, Limits::min_exponent + 9), pick::between(-20, 20),
             pick::between(Limits::max_exponent - 4, Limits::max_exponent - 1), pick::between(least, -least / 2)}));
        std::mt19937_64 random(pick::seed());
        std::uniform_real_distribution<double> uniform(-1, 1);
        const double scale = std::ldexp(1.0, exponent);
        if (pick::between(0, 2) == 0) {
            precision.keepbits = static_cast<int>(pick::between(1, Limits::digits - 2));
        } else {
            const double fraction = pick::coin() ? 0.5 : std::abs(uniform(random));
            precision.tolerance =
                std::max(std::ldexp(fraction * scale, -static_cast<int>(pick::between(0, Limits::digits + 3))),
                         std::numeric_limits<double>::denorm_min());
        }
        fill = pick::one_of<Real>({0, static_cast<Real>(scale / 2), Real(-1e20), Limits::max()});
        variable = {.name = "v", .type = type_of<Real>(), .axes = 3, .fill = bytes_of(fill)};
        if (pick::coin()) {
            low = static_cast<Real>(-0.8 * std::abs(uniform(random)) * scale);
            high = static_cast<Real>(0.8 * std::abs(uniform(random)) * scale);
            variable.attributes.push_back(Attribute::numbers<Real>("valid_range", {low, high}));
        }
        const std::array<Real, 12> odd{fill,
                                       std::nextafter(fill, Real{1}),
                                       low,
                                       high,
                                       Limits::quiet_NaN(),
                                       -Limits::signaling_NaN(),
                                       Limits::infinity(),
                                       -Limits::infinity(),
                                       Limits::lowest(),
                                       Limits::denorm_min(),
                                       -Real{0},
                                       static_cast<Real>(precision.tolerance)};
        const auto rarity = pick::one_of<std::uint64_t>({3, 100, 100000});
        const double noise = pick::one_of<double>({0, 1e-3, 0.3});
        for (std::int64_t i = 0; i < volume(shape); ++i) {
            const std::uint64_t dice = random() % (2 * rarity);
            const auto usual =
                static_cast<Real>(scale * (0.7 * std::sin(0.01 * static_cast<double>(i)) + noise * uniform(random)));
            const auto any = std::bit_cast<Real>(static_cast<BitsOf<Real>>(random()));
            values.push_back(dice > 1 ? usual : dice == 1 ? any : odd.at(random() % odd.size()));
        }
    }

    void check_cell(Real before, Real after) const {
        if (!std::isfinite(before) || before == fill || before < low || before > high) {
            expect(bytes_of(before) == bytes_of(after), "what is no value stays as it is");
            return;
        }
        const long double bound = precision.keepbits > 0
                                      ? std::ldexp(std::fabs(static_cast<long double>(before)), -precision.keepbits - 1)
                                      : precision.tolerance;
        expect(std::fabs(static_cast<long double>(after) - before) <= bound, "the bound");
        expect(after != fill && after >= low && after <= high, "a value stays one");
    }

    Coords shape{pick::between(1, 5), pick::between(1, 12), pick::between(1, 70)};
    Variable variable;
    Precision precision;
    Real fill = 0;
    Real low = -Limits::infinity();
    Real high = Limits::infinity();
    std::vector<Real> values;
};

// Returns whether the tile was quantised.
template <class Real>
bool check_rounding() {
    RoundingCase<Real> given;
    const auto rounding = begin_rounding(given.variable, given.precision, pick::coin());
    std::vector<Real> rounded = given.values;
    std::vector<Real> other = given.values;
    rounding->apply(bytes_in(rounded));
    rounding->apply(bytes_in(other), VectorCode::portable);
    expect(std::ranges::equal(bytes_in(rounded), bytes_in(other)), "all vector code agrees");
    for (std::size_t i = 0; i < rounded.size(); ++i) {
        given.check_cell(given.values[i], rounded[i]);
    }
    expect(rounding->holds_for(bytes_in(given.values), bytes_in(rounded)), "verification accepts it");

    const Lattice lattice = lattice_of(given.variable);
    for (std::vector<Real>* values : {&rounded, &given.values}) {
        Bytes body;
        put_tile(body, type_of<Real>(), {}, View::dense(values->data(), sizeof(Real), Box::whole(given.shape)), 1,
                 lattice);
        decode_tile(body, bytes_in(other));
        expect(std::ranges::equal(bytes_in(*values), bytes_in(other)), "coding loses nothing");
    }
    QuantisedTile tile;
    if (!quantise(type_of<Real>(), lattice, given.shape, bytes_in(rounded), tile, VectorCode::portable)) {
        return false;
    }
    dequantise(tile, bytes_in(other), VectorCode::portable);
    expect(std::ranges::equal(bytes_in(rounded), bytes_in(other)), "nor does the portable code");
    return true;
}

TEST_CASE("every cell keeps its bound, among denormals, huge values, fills and NaNs", "[array][rounding]") {
    std::array<int, 2> quantised{};
    check_property(400, [&] {
        quantised[0] += check_rounding<float>() ? 1 : 0;
        quantised[1] += check_rounding<double>() ? 1 : 0;
    });
    CHECK(std::ranges::min(quantised) > 50);
}

TEST_CASE("verification refuses what the bound does not allow", "[array][rounding]") {
    const auto allows = [](Precision precision, float before, float after) {
        Variable variable{
            .type = type_of<float>(), .fill = bytes_of(2.0F), .attributes = {Attribute::number("valid_max", 10.0F)}};
        return begin_rounding(variable, precision, true)->holds_for(bytes_of(before), bytes_of(after));
    };
    CHECK(allows({.tolerance = 0.5}, 1, 1.5));
    CHECK(allows({.keepbits = 2}, 1, 1.125));
    CHECK_FALSE(allows({.keepbits = 2}, 1, 1.126F));
    for (const auto& [before, after] :
         std::vector<std::pair<float, float>>{{1, 1.51F}, {1.9F, 2}, {2, 2.1F}, {9.9F, 10.1F}, {10.1F, 10}, {1, NAN}}) {
        CHECK_FALSE(allows({.tolerance = 0.5}, before, after));
    }
}

TEST_CASE("a quantised tile with any byte changed is refused or fills its box", "[array][rounding]") {
    std::vector<double> values(80);
    std::iota(values.begin(), values.end(), 0.0);
    values[7] = NAN;
    values[9] = std::nextafter(9.0, 10.0);
    for (const Lattice lattice : {Lattice{.quantum = 0.5}, Lattice{.keepbits = 30}}) {
        Bytes body;
        put_tile(body, type_of<double>(), {}, View::dense(values.data(), 8, Box::whole({8, 10})), 1, lattice);
        std::vector<double> decoded(values.size());
        std::size_t refused = 0;
        for (std::size_t at = 0; at < body.size(); ++at) {
            CHECK_THROWS_AS(decode_tile(ByteView(body).first(at), bytes_in(decoded)), Malformed);
            for (const int byte : {0, 1, 4, 51, 80, 127, 255}) {
                Bytes changed = body;
                changed[at] = static_cast<std::uint8_t>(byte);
                try {
                    decode_tile(changed, bytes_in(decoded));
                } catch (const Malformed&) {
                    ++refused;
                }
            }
        }
        CHECK(refused > 50);
    }
}

TEST_CASE("a writer rounds whatever arithmetic its program has asked for", "[array][rounding]") {
    const Folder folder;
    std::vector<float> values(1000);
    std::iota(values.begin(), values.end(), 0.3F);
    values[1] = NAN;
    values[2] = INFINITY;
    values[3] = std::numeric_limits<float>::max();
    const Bytes given(bytes_in(values));
    Writer writer(folder / "a.mar");
    const auto id = writer.define({.name = "T", .type = type_of<float>(), .shape = {1000}, .constant = true});
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
    writer.set_tolerance(id, 0.5);
    writer.put(id, Box::whole({1000}), values);
    const int rounding_mode = std::fegetround();
    std::fesetenv(FE_DFL_ENV);
    writer.close();
    CHECK(rounding_mode == FE_UPWARD);
    CHECK(std::ranges::equal(given, bytes_in(values)));

    const Reader reader({folder / "a.mar"});
    std::vector<float> back = reader.read("T", no_step, Box::whole({1000})).as<float>();
    std::ranges::transform(values, values.begin(), [](float value) { return std::floor(value); });
    CHECK(std::ranges::equal(bytes_in(back), bytes_in(values)));
    CHECK(*find_attribute(reader.variable("T").attributes, "muster_tolerance") ==
          Attribute::number("muster_tolerance", 0.5));
}

TEST_CASE("a writer refuses a precision that it cannot keep", "[array][rounding]") {
    const Folder folder;
    Writer writer(folder / "a.mar");
    const auto real = writer.define({.name = "T", .type = type_of<float>(), .constant = true});
    const auto whole = writer.define({.name = "n", .type = type_of<int>()});
    CHECK_THAT(message_of([&] { writer.set_tolerance(whole, 1); }), Contains("'n' is int32"));
    CHECK_THAT(message_of([&] { writer.set_tolerance(real, -1); }), Contains("0 or more"));
    CHECK_THAT(message_of([&] { writer.set_tolerance(real, NAN); }), Contains("finite"));
    CHECK_THAT(message_of([&] { writer.set_keepbits(real, 24); }), Contains("1 to 23 bits"));
    writer.put_scalar(real, 1.0F);
    CHECK_THAT(message_of([&] { writer.set_keepbits(real, 3); }), Contains("right after it is defined"));
}

}  // namespace
}  // namespace muster::test
