#include <muster/array/query/statistics.hpp>

#include <muster/array/codec/value_range.hpp>
#include <muster/array/copy/copy.hpp>
#include <muster/array/copy/tile_values.hpp>
#include <muster/array/numbers.hpp>

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace muster::array {
namespace {

// Sums that run side by side, so that they vectorise.
template <class Real, class Term>
Real sum_of(std::span<const Real> numbers, const Term& term) {
    std::array<Real, 8> sums{};
    const auto add = [&](Real& sum, Real number) { sum += std::isnan(number) ? 0 : term(number); };
    for (; numbers.size() >= sums.size(); numbers = numbers.subspan(sums.size())) {
        for (std::size_t lane = 0; lane < sums.size(); ++lane) {
            add(sums[lane], numbers[lane]);
        }
    }
    std::ranges::for_each(numbers, [&](Real number) { add(sums[0], number); });
    return std::accumulate(sums.begin(), sums.end(), Real{0});
}

template <class Real>
Statistics measure_as(const ElementType& type, ByteView elements, const std::vector<Bytes>& fills) {
    thread_local Buffer<Real> numbers;
    numbers.clear();
    Statistics part{.fills = static_cast<std::int64_t>(append_numbers(type, elements, fills, numbers))};
    part.values.count = static_cast<std::int64_t>(sum_of<Real>(numbers, [](Real) { return Real{1}; }));
    part.nans = std::ssize(numbers) - part.values.count - part.fills;
    // Counted from one of them, equal values have exactly their own mean.
    const auto finite = std::ranges::find_if(numbers, [](Real number) { return std::isfinite(number); });
    const Real origin = finite == numbers.end() ? 0 : *finite;
    const Real mean = origin + sum_of<Real>(numbers, [origin](Real number) { return number - origin; }) /
                                   static_cast<Real>(std::max<std::int64_t>(part.values.count, 1));
    part.values.mean = mean;
    part.values.sum_of_squares =
        sum_of<Real>(numbers, [mean](Real number) { return (number - mean) * (number - mean); });
    if (type.kind == Kind::complex) {
        const std::vector<double> magnitudes(numbers.begin(), numbers.end());
        part.range = value_range(
            type_of<double>(),
            {reinterpret_cast<const std::uint8_t*>(magnitudes.data()), magnitudes.size() * sizeof(double)}, {});
    } else {
        part.range = range_without(fills, type, elements);
    }
    return part;
}

Statistics measure_tile(const ElementType& type, ByteView elements, const std::vector<Bytes>& fills) {
    if (type != type_of<long double>()) {
        // The squares of very large and very small doubles are no doubles.
        Statistics part = measure_as<double>(type, elements, fills);
        if (std::isfinite(part.values.sum_of_squares) &&
            (part.values.sum_of_squares > 1e-250L || type.size < 8 || std::abs(part.values.mean) > 1e-100L)) {
            return part;
        }
    }
    return measure_as<long double>(type, elements, fills);
}

class StatisticsSink final : public Sink {
public:
    StatisticsSink(const Selection& selection, bool each_step) : each_step_(each_step) {
        for (std::size_t number = 0; number < selection.choices.size(); ++number) {
            const Choice& choice = selection.choices[number];
            fills_.push_back(fill_values(choice.variable));
            const ElementType type =
                choice.variable.type.kind == Kind::complex ? type_of<double>() : number_type_of(choice.variable);
            for (const Step step : each_step ? choice.steps : std::vector{no_step}) {
                results[{number, step}] = {.choice = &choice, .step = step, .range_type = type};
            }
        }
    }

    [[nodiscard]] Commit begin_field(OutputField& field) override {
        return [this, &field] {
            for (const Box& hole : field.holes) {
                result_of(field).holes += volume(hole.shape);
            }
        };
    }

    [[nodiscard]] Commit prepare(const OutputField& field, const Chunk& /*chunk*/, OutputTile& output) override {
        const View& tile = output.cells();
        thread_local Bytes gathered;
        // Only the field knows how wide its strings are.
        const Assembly& assembly = field.assembly;
        const ElementType type =
            assembly.type().is_text() ? assembly.type() : number_type_of(assembly.choice().variable);
        return [&all = result_of(field), part = measure_tile(type, tile.gather(gathered), fills_[field.choice])] {
            all.values.include(part.values);
            all.fills += part.fills;
            all.nans += part.nans;
            all.range.append(part.range);
            all.range = value_range(all.range_type, all.range, {});
        };
    }

    std::map<std::pair<std::size_t, Step>, Statistics> results;

private:
    Statistics& result_of(const OutputField& field) {
        return results.at({field.choice, each_step_ ? field.assembly.joined().step : no_step});
    }

    bool each_step_;
    std::vector<std::vector<Bytes>> fills_;
};

}  // namespace

void Moments::include(const Moments& other) {
    if (other.count == 0) {
        return;
    }
    const long double share = static_cast<long double>(other.count) / static_cast<long double>(count + other.count);
    const long double step = other.mean - mean;
    sum_of_squares += other.sum_of_squares + step * step * static_cast<long double>(count) * share;
    mean += std::isfinite(step) ? step * share : other.mean;
    count += other.count;
}

std::vector<Statistics> measure(const Dataset& dataset, const Selection& selection, bool each_step) {
    StatisticsSink sink(selection, each_step);
    copy(dataset, selection, sink);
    std::vector<Statistics> all;
    for (auto& [key, statistics] : sink.results) {
        if (const StepTimes* times = each_step ? dataset.join().times_of(statistics.choice->number) : nullptr) {
            statistics.date = times->date_at(statistics.step);
        }
        all.push_back(std::move(statistics));
    }
    return all;
}

}  // namespace muster::array
