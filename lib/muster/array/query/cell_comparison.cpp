#include <muster/array/query/cell_comparison.hpp>

#include <muster/array/element_text.hpp>
#include <muster/array/numbers.hpp>

#include <cmath>

namespace muster::array {
namespace {

struct FieldPair : OutputField {
    Assembly second;
};

Box corresponding(const Box& box, const Box& window, Box other) {
    std::size_t own = 0;
    for (std::size_t axis = 0; axis < other.axes(); ++axis) {
        if (other.shape[axis] != 1) {
            while (window.shape[own] == 1) {
                ++own;
            }
            other.origin[axis] += box.origin[own] - window.origin[own];
            other.shape[axis] = box.shape[own++];
        }
    }
    return other;
}

struct Cells {
    const ElementType& type;
    ByteView elements;
    Bytes present;

    /// Empty for a hole.
    ByteView operator[](std::size_t i) const {
        return !present.empty() && present[i] == 0 ? ByteView() : elements.subspan(i * type.size, type.size);
    }
    [[nodiscard]] std::string text(std::size_t i) const { return (*this)[i].empty() ? "" : to_text(type, (*this)[i]); }
};

// Nothing if they agree; infinite if they differ by no number.
std::optional<long double> gap_between(const Cells& first, const Cells& second, std::size_t i,
                                       std::optional<Tolerance> tolerance) {
    const ByteView a = first[i];
    const ByteView b = second[i];
    if (a.empty() != b.empty()) {
        return HUGE_VALL;
    }
    if (a.empty() ||
        (first.type.is_text() ? text_of(a) == text_of(b) : first.type == second.type && std::ranges::equal(a, b))) {
        return std::nullopt;
    }
    const auto x = to_number(first.type, a);
    const auto y = to_number(second.type, b);
    if (!x || !y) {
        return HUGE_VALL;
    }
    const auto is_nan = [](std::complex<long double> z) { return std::isnan(z.real()) || std::isnan(z.imag()); };
    const bool is_same = *x == *y || (is_nan(*x) && is_nan(*y));
    const long double gap = is_same ? 0 : std::abs(*x - *y);
    if (tolerance &&
        (is_same || (std::isfinite(gap) && gap <= tolerance->absolute + tolerance->relative * std::abs(*y)))) {
        return std::nullopt;
    }
    return std::isnan(gap) ? HUGE_VALL : gap;
}

// Sums up the errors in a tile.
class ErrorMeter {
public:
    ErrorMeter(const Cells& first, const Cells& second, std::array<std::vector<Bytes>, 2> fills,
               std::optional<Tolerance> tolerance, bool missing_values_agree)
        : sides_{&first, &second},
          fills_(std::move(fills)),
          tolerance_(tolerance),
          missing_values_agree_(missing_values_agree) {}

    [[nodiscard]] CellErrors measure() {
        const auto& [first, second] = sides_;
        const std::size_t count = first->elements.size() / first->type.size;
        const bool is_plain = first->type == second->type && first->present.empty() && second->present.empty() &&
                              fills_[0].size() <= 2 && fills_[1].size() <= 2;
        if (is_plain && first->type == type_of<float>()) {
            add_reals<float, std::uint32_t>(count);
        } else if (is_plain && first->type == type_of<double>()) {
            add_reals<double, std::uint64_t>(count);
        } else {
            for (std::size_t i = 0; i < count; ++i) {
                add_cell(i);
            }
        }
        return errors_;
    }

private:
    [[nodiscard]] bool is_fill(std::size_t side, std::size_t i) const {
        return std::ranges::any_of(fills_.at(side), [cell = (*sides_.at(side))[i]](const Bytes& fill) {
            return std::ranges::equal(fill, cell);
        });
    }

    [[nodiscard]] std::optional<std::complex<long double>> finite_number(std::size_t side, std::size_t i) const {
        const Cells& cells = *sides_.at(side);
        const auto number = cells[i].empty() || is_fill(side, i) ? std::nullopt : to_number(cells.type, cells[i]);
        return number && std::isfinite(number->real()) && std::isfinite(number->imag()) ? number : std::nullopt;
    }

    void add_cell(std::size_t i) {
        if (missing_values_agree_ && is_fill(0, i) && is_fill(1, i)) {
            return;
        }
        const std::optional<long double> gap = gap_between(*sides_[0], *sides_[1], i, tolerance_);
        const auto x = finite_number(0, i);
        const auto y = finite_number(1, i);
        if (x && y) {
            const long double error = std::abs(*x - *y);
            errors_.include({.differing = gap ? 1 : 0, .largest = error, .numbers = 1, .squares = error * error});
        } else if (gap) {
            errors_.include({.differing = 1, .largest = *gap > 0 ? HUGE_VALL : 0});
        }
    }

    // The same as `add_cell` for each, and many times as fast where both are ordinary numbers.
    template <class Real, class Bits>
    [[gnu::noinline]] void add_reals(std::size_t count) {
        // A float has at least one fill value.
        const auto bits_of = [](const std::vector<Bytes>& fills) {
            return std::array{load<Bits>(fills.front().data()), load<Bits>(fills.back().data())};
        };
        const std::array fills{bits_of(fills_[0]), bits_of(fills_[1])};
        // The other cells wait, since a call in the loop would push its sums out of the registers.
        thread_local Buffer<std::size_t> storage;
        storage.resize(count);
        std::size_t* const others = storage.data();
        std::size_t other_count = 0;
        const std::array elements{sides_[0]->elements, sides_[1]->elements};
        const bool goes_by_bits = !tolerance_;
        const Tolerance tolerance = tolerance_.value_or(Tolerance());
        std::int64_t differing = 0;
        std::int64_t numbers = 0;
        double largest = 0;
        double squares = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const auto a = load<Bits>(&elements[0][i * sizeof(Bits)]);
            const auto b = load<Bits>(&elements[1][i * sizeof(Bits)]);
            const double y = std::bit_cast<Real>(b);
            const double error = std::abs(std::bit_cast<Real>(a) - y);
            const double allowed = tolerance.absolute + tolerance.relative * std::abs(y);
            // A double holds the error's square, and rounding cannot change the verdict.
            const bool is_clear =
                error == 0 || (error > 1e-140 && error < 1e140 && std::abs(error - allowed) > 1e-14 * error);
            if (is_clear && a != fills[0][0] && a != fills[0][1] && b != fills[1][0] && b != fills[1][1]) {
                differing += static_cast<std::int64_t>(goes_by_bits ? a != b : error > allowed);
                ++numbers;
                largest = std::max(largest, error);
                squares += error * error;
            } else if (a != b) {
                others[other_count++] = i;
            }
        }
        errors_.include({.differing = differing, .largest = largest, .numbers = numbers, .squares = squares});
        std::for_each(others, others + other_count, [this](std::size_t i) { add_cell(i); });
    }

    std::array<const Cells*, 2> sides_;
    std::array<std::vector<Bytes>, 2> fills_;
    std::optional<Tolerance> tolerance_;
    bool missing_values_agree_;
    CellErrors errors_;
};

Coords source_index_of(const Region& region, const Box& box, std::int64_t position) {
    Coords index(box.axes());
    for (std::size_t axis = box.axes(); axis-- > 0; position /= box.shape[axis]) {
        index[axis] = region.source_index(axis, box.origin[axis] + position % box.shape[axis]);
    }
    return index;
}

}  // namespace

Coords long_axes(Coords shape) {
    std::erase(shape, 1);
    return shape;
}

void CellComparison::add(Assembly first, Assembly second) {
    const Box window = first.region().window();
    const Chunk all{.box = window, .grain = tile_shape(window.shape, first.type().size)};
    if (!window.empty()) {
        transfer_.add_field(
            std::make_shared<FieldPair>(FieldPair{{.assembly = std::move(first), .chunks = {all}}, std::move(second)}),
            1);
    }
}

void CellComparison::take_errors(std::function<void(const CellErrors&)> use) {
    transfer_.add_call([this, use = std::move(use)] { use(std::exchange(errors_, {})); });
}

Commit CellComparison::prepare(const OutputField& field, const Chunk& /*chunk*/, OutputTile& output) {
    const View& tile = output.cells();
    thread_local Bytes gathered;
    thread_local Bytes storage;
    const Assembly& first = field.assembly;
    const Assembly& second = static_cast<const FieldPair&>(field).second;
    const Box box = corresponding(tile.box, first.region().window(), second.region().window());
    second.read(View::in(storage, second.type().size, box), cache_);
    const Cells a{first.type(), tile.gather(gathered), presence(first, tile.box)};
    const Cells b{second.type(), storage, presence(second, box)};
    if (measures_errors_) {
        ErrorMeter meter(a, b, {fill_values(first.choice().variable), fill_values(second.choice().variable)},
                         tolerance_, missing_values_agree_);
        return [this, part = meter.measure()] { errors_.include(part); };
    }
    if (a.type == b.type && a.present == b.present &&
        std::memcmp(a.elements.data(), storage.data(), storage.size()) == 0) {
        return {};
    }
    Findings part;
    std::size_t first_at = 0;
    std::size_t largest_at = 0;
    const std::vector<Bytes> fills_of_a = fill_values(first.choice().variable);
    const std::vector<Bytes> fills_of_b = fill_values(second.choice().variable);
    const auto is_fill = [](ByteView element, const std::vector<Bytes>& fills) {
        return std::ranges::any_of(fills, [&](const Bytes& fill) { return std::ranges::equal(fill, element); });
    };
    for (std::size_t i = 0; i < storage.size() / b.type.size; ++i) {
        if (passes_over_holes_ ? a[i].empty() || is_fill(a[i], fills_of_a)
                               : missing_values_agree_ && is_fill(a[i], fills_of_a) && is_fill(b[i], fills_of_b)) {
            continue;
        }
        if (const std::optional<long double> gap = gap_between(a, b, i, tolerance_)) {
            first_at = part.cells++ == 0 ? i : first_at;
            largest_at = *gap > part.largest_size ? i : largest_at;
            part.largest_size = std::max(part.largest_size, *gap);
        }
    }
    const auto describe_cell = [&](std::string_view what, std::size_t i) {
        return Difference{.name = first.choice().variable.name,
                          .what = what,
                          .step = first.joined().step,
                          .index = source_index_of(first.region(), tile.box, static_cast<std::int64_t>(i)),
                          .first = a.text(i),
                          .second = b.text(i)};
    };
    part.first = describe_cell("first", first_at);
    part.largest = describe_cell("largest", largest_at);
    return [this, part = std::move(part)] { include(part); };
}

void CellComparison::include(const Findings& part) {
    const auto is_before = [](const Difference& a, const Difference& b) {
        return std::tie(a.step, a.index) < std::tie(b.step, b.index);
    };
    if (part.cells == 0) {
        return;
    }
    if (findings_.cells == 0 || is_before(part.first, findings_.first)) {
        findings_.first = part.first;
    }
    if (part.largest_size > findings_.largest_size ||
        (part.largest_size == findings_.largest_size && is_before(part.largest, findings_.largest))) {
        findings_.largest = part.largest;
        findings_.largest_size = part.largest_size;
    }
    findings_.cells += part.cells;
}

std::vector<Difference> CellComparison::result() {
    transfer_.flush();
    findings_.first.cells = findings_.largest.cells = findings_.cells;
    return findings_.cells == 0 ? std::vector<Difference>() : std::vector{findings_.first, findings_.largest};
}

}  // namespace muster::array
