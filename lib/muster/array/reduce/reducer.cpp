#include <muster/array/reduce/reducer.hpp>

#include <muster/array/copy/tile_values.hpp>
#include <muster/array/numbers.hpp>
#include <muster/array/reduce/plain_values.hpp>
#include <muster/array/reduce/tally.hpp>
#include <muster/base/fail.hpp>

#include <cmath>

namespace muster::array {
namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

// A box of the input on its way into a tally. Its buffers serve one box after another.
struct Share {
    enum class Form : std::uint8_t { stored, numbers, tally };

    Form form = Form::stored;
    /// With a length of 1 along the axes that have been folded.
    Coords shape;
    Bytes stored;
    Buffer<double> numbers;
    Buffer<double> weights;
    Tally tally;
};

// Adds to a count for as long as it lives.
class Counted {
public:
    Counted(std::atomic<std::int64_t>& count, std::int64_t more) : count_(&count), more_(more) { count += more; }
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    ~Counted() { *count_ -= more_; }

private:
    std::atomic<std::int64_t>* count_;
    std::int64_t more_;
};

Fold fold_along(const Coords& shape, std::size_t axis) {
    Fold fold{.length = static_cast<std::size_t>(shape[axis])};
    for (std::size_t other = 0; other < shape.size(); ++other) {
        (other < axis ? fold.outer : fold.inner) *= other == axis ? 1 : shape[other];
    }
    return fold;
}

// The value that a plain comparison finds all the fills by, if the elements are floats or doubles and there is one.
std::optional<double> only_fill(const ElementType& type, const std::vector<Bytes>& fills) {
    if (type != type_of<float>() && type != type_of<double>()) {
        return std::nullopt;
    }
    std::vector<double> numbers;
    for (const Bytes& fill : fills) {
        numbers.push_back(type.size == sizeof(float) ? load<float>(fill.data()) : load<double>(fill.data()));
    }
    std::erase_if(numbers, [](double number) { return std::isnan(number); });
    if (numbers.empty()) {
        return no_number;
    }
    // Only one of the two zeros would be missing.
    return numbers.size() == 1 && numbers.front() != 0 ? std::optional(numbers.front()) : std::nullopt;
}

std::uint64_t size_of_plan(const Assembly& assembly) {
    constexpr std::uint64_t for_each_chunk = 256;
    constexpr std::uint64_t for_the_rest = 1024;
    return assembly.joined().contributions.size() * for_each_chunk + for_the_rest;
}

}  // namespace

// One call of `read`. Its boxes have the input's axes and coordinates.
class Reducer::Job {
public:
    Job(Reducer& reducer, const Outcome& outcome, Step step)
        : reducer_(&reducer),
          context_(&reducer.dataset_->context()),
          outcome_(&outcome),
          step_(step),
          members_(outcome.members_of(step)),
          type_(number_type_of(outcome.choice->variable)),
          fills_(fill_values(outcome.choice->variable)),
          only_fill_(only_fill(type_, fills_)),
          first_(reducer.plan({step, &outcome, members_.front().step}, false)) {}

    void run(const View& into) {
        const Region& region = first_->region();
        if (region.window().empty()) {
            fill(into, outcome_->variable.fill);
            return;
        }
        Box wanted = region.window();
        Coords strides(wanted.axes(), 0);
        for (std::size_t i = 0; i < into.box.axes(); ++i) {
            const std::size_t axis = outcome_->kept_axes[i];
            wanted.origin[axis] += into.box.origin[i];
            wanted.shape[axis] = into.box.shape[i];
            strides[axis] = into.strides[i];
        }
        const View output{into.data, into.element_size, wanted, strides};
        Claim claim(*context_);
        choose_piece(wanted, claim.spare_room());

        // Each column is one piece wide, and runs through all that is reduced.
        Coords width = piece_;
        for (const std::size_t axis : outcome_->axes) {
            width[axis] = region.shape()[axis];
        }
        std::vector<Box> columns;
        for_each_cell(Box::whole(region.shape()), width, wanted,
                      [&](const Box& cell, std::int64_t) { columns.push_back(intersection(cell, wanted)); });
        const std::uint64_t each = bytes_for_a_piece();
        const std::uint64_t useful = std::min<std::uint64_t>(thread_count(*context_), columns.size());
        const std::uint64_t lanes = std::clamp<std::uint64_t>(claim.spare_room() / each, 1, useful);
        claim.hold(lanes * each);
        std::atomic<std::size_t> next = 0;
        side_by_side(lanes, [&](std::size_t /*lane*/) {
            try {
                for (std::size_t i = next++; i < columns.size(); i = next++) {
                    finish_column(columns[i], output);
                }
            } catch (const Error& /*error*/) {
                next = columns.size();
                throw;
            }
        });
    }

private:
    // What a cell takes on one thread: as it is read, and in the tallies that it goes through.
    [[nodiscard]] std::uint64_t bytes_for_each_cell() const {
        const std::uint64_t for_weights = outcome_->weights.empty() ? 0 : Tally::cell_size + 3 * sizeof(double);
        return type_.size + sizeof(double) + for_weights + Tally::cell_size;
    }
    [[nodiscard]] std::uint64_t bytes_for_a_piece() const { return volume(piece_) * bytes_for_each_cell(); }

    // Whole grains, so that none is decoded twice, and few enough to stay in the processor's cache.
    void choose_piece(const Box& wanted, std::uint64_t room) {
        constexpr std::int64_t good_cells = 1 << 15;
        constexpr std::uint64_t least_cells = 64;
        const auto most = static_cast<std::int64_t>(std::max(room / bytes_for_each_cell(), least_cells));
        const Coords& shape = first_->region().shape();
        piece_ = first_->grain();
        std::ranges::transform(piece_, shape, piece_.begin(),
                               [](std::int64_t grain, std::int64_t whole) { return std::min(grain, whole); });
        if (volume(piece_) > most) {
            piece_ = slab_shape(piece_, most);
        }
        for (std::size_t axis = piece_.size(); axis-- > 0;) {
            const std::int64_t needed = divide_up(wanted.end(axis), piece_[axis]);
            const std::int64_t times = std::clamp<std::int64_t>(std::min(good_cells, most) / volume(piece_), 1, needed);
            piece_[axis] = std::min(piece_[axis] * times, shape[axis]);
        }
    }

    void side_by_side(std::size_t count, const std::function<void(std::size_t)>& body) const {
        std::atomic<std::int64_t>& open = reducer_->open_tasks_;
        // This thread is counted already, and it takes one of them.
        std::atomic<std::int64_t> waiting = static_cast<std::int64_t>(count) - 1;
        open += waiting;
        parallel_for(*context_, count, [&](std::size_t i) {
            body(i);
            open -= waiting-- > 0 ? 1 : 0;
        });
    }

    // Makes `count` shares and takes them in order. Several are made at once only while threads
    // are idle, since they then leave the processor's cache before they are taken.
    void in_order(std::size_t count, const std::function<void(std::size_t, Share&)>& make,
                  const std::function<void(std::size_t, const Share&)>& take) const {
        constexpr std::uint64_t good_round = std::uint64_t{1} << 22U;
        constexpr std::uint64_t most_at_once = 256;
        const unsigned threads = thread_count(*context_);
        const std::uint64_t each = bytes_for_a_piece();
        Claim claim(*context_);
        std::vector<Share> shares(1);
        for (std::size_t done = 0; done < count;) {
            std::size_t round = 1;
            if (reducer_->open_tasks_ < threads && count - done > 1) {
                const std::uint64_t wished =
                    std::max<std::uint64_t>(2 * threads, std::min(good_round / each, most_at_once));
                round = std::clamp<std::uint64_t>(claim.spare_room() / each, 1, std::min(wished, count - done));
                shares.resize(std::max(shares.size(), round));
                claim.hold((shares.size() - 1) * each);
            }
            side_by_side(round, [&](std::size_t i) { make(done + i, shares[i]); });
            for (std::size_t i = 0; i < round; ++i, ++done) {
                take(done, shares[i]);
            }
        }
    }

    void finish_column(const Box& column, const View& output) const {
        Box result = column;
        for (const std::size_t axis : outcome_->axes) {
            result.shape[axis] = 1;
        }
        const auto cells = static_cast<std::size_t>(volume(result.shape));
        const bool is_all = column == first_->region().window();
        Tally tally;
        tally.reset(outcome_->method, cells);
        in_order(
            members_.size(),
            [&](std::size_t i, Share& share) {
                const auto field = i == 0 ? first_ : reducer_->plan({step_, outcome_, members_[i].step}, !is_all);
                fold_axes(*field, column, outcome_->axes.size(), share);
            },
            [&](std::size_t i, const Share& share) { include(share, {.inner = cells}, members_[i].weight, tally); });
        Bytes elements;
        const View finished = View::in(elements, output.element_size, result);
        store_results(tally, elements);
        copy(finished, output.part(result));
    }

    // Folds the first `folds` of the reduced axes.
    void fold_axes(const Assembly& field, const Box& box, std::size_t folds, Share& result) const {
        result.shape = box.shape;
        if (folds == 0) {
            read_piece(field, box, result);
            return;
        }
        for (std::size_t i = 0; i < folds; ++i) {
            result.shape[outcome_->axes[i]] = 1;
        }
        result.form = Share::Form::tally;
        result.tally.reset(outcome_->method, volume(result.shape));
        const std::size_t axis = outcome_->axes[folds - 1];
        const std::int64_t length = piece_[axis];
        const std::int64_t first = box.origin[axis] / length;
        in_order(
            divide_up(box.end(axis), length) - first,
            [&](std::size_t i, Share& share) {
                const std::int64_t begin = (first + static_cast<std::int64_t>(i)) * length;
                Box part = box;
                part.origin[axis] = std::max(begin, box.origin[axis]);
                part.shape[axis] = std::min(begin + length, box.end(axis)) - part.origin[axis];
                fold_axes(field, part, folds - 1, share);
            },
            [&](std::size_t, const Share& share) { include(share, fold_along(share.shape, axis), 1, result.tally); });
    }

    void read_piece(const Assembly& field, const Box& box, Share& share) const {
        field.read(View::in(share.stored, type_.size, box), reducer_->cache_);
        const Bytes present = presence(field, box);
        share.form = Share::Form::stored;
        if (only_fill_ && present.empty() && outcome_->weights.empty()) {
            return;
        }
        share.form = Share::Form::numbers;
        share.numbers.clear();
        append_numbers(type_, share.stored, fills_, share.numbers);
        for (std::size_t i = 0; i < present.size(); ++i) {
            share.numbers[i] = present[i] != 0 ? share.numbers[i] : no_number;
        }
        if (!outcome_->weights.empty()) {
            share.form = Share::Form::tally;
            // The deviation divides by each sum of weights on the way.
            const double least = outcome_->method == Method::std ? 0 : std::numeric_limits<double>::lowest();
            reducer_->weights_.read(outcome_->weights, least, field, box, share.numbers, share.weights);
            share.tally.reset(outcome_->method, share.numbers, share.weights);
        }
    }

    void include(const Share& share, const Fold& fold, double weight, Tally& tally) const {
        if (share.form == Share::Form::tally) {
            tally.include(share.tally, fold, weight);
        } else if (share.form == Share::Form::numbers) {
            tally.include(share.numbers.data(), no_number, fold, weight);
        } else if (type_.size == sizeof(float)) {
            tally.include(reinterpret_cast<const float*>(share.stored.data()), static_cast<float>(*only_fill_), fold,
                          weight);
        } else {
            tally.include(reinterpret_cast<const double*>(share.stored.data()), *only_fill_, fold, weight);
        }
    }

    void store_results(Tally& tally, ByteSpan elements) const {
        const Variable& variable = outcome_->variable;
        // No result is this NaN.
        const auto missing = std::bit_cast<double>(std::bit_cast<std::uint64_t>(no_number) + 1);
        const std::span<const double> results = tally.finish(missing);
        with_number_type(variable.type, [&]<class Number>(Number) {
            const Number fill = variable.fill.empty() ? Number() : load<Number>(variable.fill.data());
            for (std::size_t i = 0; i < results.size(); ++i) {
                const bool is_missing =
                    std::bit_cast<std::uint64_t>(results[i]) == std::bit_cast<std::uint64_t>(missing);
                store(&elements[i * sizeof(Number)], is_missing ? fill : narrowed(results[i], fill));
            }
        });
    }

    template <class Number>
    [[nodiscard]] Number narrowed(double result, Number fill) const {
        if constexpr (std::is_floating_point_v<Number>) {
            // A result that happens to be the fill value must not read as missing.
            const auto number = static_cast<Number>(result);
            return number == fill ? number * (1 - std::numeric_limits<Number>::epsilon()) : number;
        } else {
            if (std::abs(result) >= 0x1p53) {
                fail(Fault::limit, "{}: '{}' has integers past 2^53, of which a double cannot tell the {}",
                     reducer_->dataset_->name(), outcome_->variable.name,
                     outcome_->method == Method::min ? "least" : "greatest");
            }
            return static_cast<Number>(result);
        }
    }

    Reducer* reducer_;
    const Context* context_;
    const Outcome* outcome_;
    Step step_;
    std::vector<WeightedStep> members_;
    ElementType type_;
    std::vector<Bytes> fills_;
    std::optional<double> only_fill_;
    std::shared_ptr<const Assembly> first_;
    /// The shape that is read at once.
    Coords piece_;
};

void Reducer::read(const Outcome& outcome, Step step, const View& into) {
    const Counted running(open_tasks_, 1);
    Job(*this, outcome, step).run(into);
}

// The steps of a field are gone through again and again, in turn. So those that have found room stay, and give it up
// only to later fields.
std::shared_ptr<const Assembly> Reducer::plan(const PlanKey& key, bool is_needed_again) {
    const auto& [step, outcome, member] = key;
    std::unique_lock lock(plans_mutex_);
    if (const auto found = plans_.find(key); found != plans_.end()) {
        return found->second;
    }
    lock.unlock();
    auto assembly = std::make_shared<const Assembly>(plan_field(*dataset_, *outcome->choice, member));
    lock.lock();
    while (is_needed_again && !plans_.empty() && plans_.begin()->first < PlanKey(step, outcome, no_step)) {
        plans_claim_.hold(plans_claim_.held() - size_of_plan(*plans_.begin()->second));
        plans_.erase(plans_.begin());
    }
    if (const std::uint64_t size = plans_claim_.held() + size_of_plan(*assembly);
        is_needed_again && size <= plans_claim_.spare_room() && plans_.try_emplace(key, assembly).second) {
        plans_claim_.hold(size);
    }
    return assembly;
}

}  // namespace muster::array
