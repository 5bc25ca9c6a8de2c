#include <muster/array/reduce/tally.hpp>

#include <muster/array/codec/vector_code.hpp>

#include <algorithm>
#include <cmath>

namespace muster::array {
namespace {

struct Columns {
    double* values;
    double* weights;
    double* squares;
};

// What stands for no values at all.
constexpr double neutral_value(Method method) {
    if (method == Method::min || method == Method::max) {
        return method == Method::min ? HUGE_VAL : -HUGE_VAL;
    }
    return 0;
}

// A mean is tallied as a sum is. The deviation follows Chan, Golub and LeVeque, which subtracts no large sums.
template <Method method>
void combine(const Columns& into, std::size_t cell, double value, double weight, double squares, double scale) {
    const double before = into.weights[cell];
    const double own = into.values[cell];
    const double added = weight * scale;
    into.weights[cell] = before + added;
    if constexpr (method == Method::min) {
        into.values[cell] = value < own ? value : own;
    } else if constexpr (method == Method::max) {
        into.values[cell] = value > own ? value : own;
    } else if constexpr (method == Method::std) {
        const double distance = weight != 0 ? value - own : 0;
        const double share = added / (weight != 0 ? before + added : 1);
        into.values[cell] = own + distance * share;
        into.squares[cell] += squares * scale + distance * before * share * distance;
    } else {
        into.values[cell] = own + value * scale;
    }
}

// Calls `take` with a cell of the tally and a position in the block, for each cell in the order of the fold.
template <class Take>
void along_fold(const Fold& fold, const Take& take) {
    // Each addition to one cell waits for the last, so several rows go side by side.
    constexpr std::size_t rows = 8;
    for (std::size_t first = 0; fold.inner == 1 && first < fold.outer; first += rows) {
        for (std::size_t along = 0; along < fold.length; ++along) {
            for (std::size_t row = first; row < std::min(first + rows, fold.outer); ++row) {
                take(row, row * fold.length + along);
            }
        }
    }
    for (std::size_t row = 0; fold.inner > 1 && row < fold.outer * fold.length; ++row) {
        const std::size_t first = row / fold.length * fold.inner;
        for (std::size_t i = 0; i < fold.inner; ++i) {
            take(first + i, row * fold.inner + i);
        }
    }
}

template <Method method, class Real>
void include_values(Columns into, const Real* values, Real fill, Fold fold, double scale) {
    along_fold(fold, [=](std::size_t cell, std::size_t at) {
        const Real value = values[at];
        const bool is_there = !std::isnan(value) && value != fill;
        combine<method>(into, cell, is_there ? value : static_cast<Real>(neutral_value(method)),
                        is_there ? Real{1} : Real{0}, 0, scale);
    });
}

template <Method method>
void include_tally(Columns into, const double* values, const double* weights, const double* squares, Fold fold,
                   double scale) {
    along_fold(fold, [=](std::size_t cell, std::size_t at) {
        combine<method>(into, cell, values[at], weights[at], method == Method::std ? squares[at] : 0, scale);
    });
}

template <class Body>
void with_method(Method method, const Body& body) {
    if (method == Method::min) {
        body(std::integral_constant<Method, Method::min>());
    } else if (method == Method::max) {
        body(std::integral_constant<Method, Method::max>());
    } else if (method == Method::std) {
        body(std::integral_constant<Method, Method::std>());
    } else {
        body(std::integral_constant<Method, Method::sum>());
    }
}

}  // namespace

void Tally::reset(Method method, std::size_t cells) {
    method_ = method;
    values_.resize(cells);
    weights_.resize(cells);
    squares_.resize(method == Method::std ? cells : 0);
    std::ranges::fill(values_, neutral_value(method));
    std::ranges::fill(weights_, 0);
    std::ranges::fill(squares_, 0);
}

void Tally::reset(Method method, std::span<const double> values, std::span<const double> weights) {
    reset(method, values.size());
    const bool multiplies = method == Method::mean || method == Method::sum;
    const bool divides = method == Method::mean || method == Method::std;
    const double neutral = neutral_value(method);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const bool is_there = !std::isnan(values[i]);
        const bool counts = is_there && weights[i] != 0;
        const double value = values[i] * (multiplies ? weights[i] : 1);
        const double weight = divides ? weights[i] : 1;
        values_[i] = counts ? value : neutral;
        // Values that all weigh nothing have a sum, which is 0, and nothing else.
        weights_[i] = (method == Method::sum ? is_there : counts) ? weight : 0;
    }
}

template <class Real>
void Tally::include(const Real* values, Real fill, const Fold& fold, double weight) {
    with_method(method_, [&](auto method) {
        run_as<include_values<decltype(method)::value, Real>>(
            best_vector_code(), Columns{values_.data(), weights_.data(), squares_.data()}, values, fill, fold, weight);
    });
}

template void Tally::include(const float*, float, const Fold&, double);
template void Tally::include(const double*, double, const Fold&, double);

void Tally::include(const Tally& part, const Fold& fold, double weight) {
    with_method(method_, [&](auto method) {
        run_as<include_tally<decltype(method)::value>>(
            best_vector_code(), Columns{values_.data(), weights_.data(), squares_.data()}, part.values_.data(),
            part.weights_.data(), part.squares_.data(), fold, weight);
    });
}

std::span<const double> Tally::finish(double missing) {
    const std::span<double> values = values_;
    const std::span<const double> weights = weights_;
    for (std::size_t i = 0; method_ == Method::mean && i < values.size(); ++i) {
        values[i] /= weights[i];
    }
    for (std::size_t i = 0; method_ == Method::std && i < values.size(); ++i) {
        values[i] = std::sqrt(std::max(squares_[i] / weights[i], 0.0));
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
        // Which of two NaNs a sum keeps is up to the compiler.
        const double value = std::isnan(values[i]) ? std::numeric_limits<double>::quiet_NaN() : values[i];
        values[i] = weights[i] == 0 ? missing : value;
    }
    return values;
}

}  // namespace muster::array
