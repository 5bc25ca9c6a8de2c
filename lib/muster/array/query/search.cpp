#include <muster/array/query/search.hpp>

#include <muster/array/copy/planner.hpp>
#include <muster/array/copy/tile_values.hpp>
#include <muster/array/query/cell_filter.hpp>
#include <muster/array/query/tile_walk.hpp>
#include <muster/base/fail.hpp>

#include <atomic>
#include <cmath>

namespace muster::array {
namespace {

using SharedAssembly = std::shared_ptr<const Assembly>;

// Plans the fields in order until `is_done`, and finishes the walk. A fault that lies beyond the answer is no error:
// a run that blew up has often left its last step unfinished.
void walk_fields(const Dataset& dataset, const Selection& selection, TileWalk& walk,
                 const std::function<void(std::size_t choice, SharedAssembly)>& add,
                 const std::function<bool()>& is_done) {
    const JoinOptions& options = dataset.join().options();
    // Any other lost rank shows as a hole, or holds nothing that was asked for.
    bool checks_ranks = std::ranges::any_of(selection.choices, [](const Choice& choice) {
        return !choice.named || choice.variable.local || choice.variable.axes == 0;
    });
    const auto check_ranks = [&](Step step) {
        if (const std::string missing = checks_ranks ? dataset.join().missing_ranks(step) : ""; !missing.empty()) {
            if (!options.accepts_missing()) {
                throw Error(Fault::conflict, missing, "a file may be lost or unfinished; --partial goes on without it");
            }
            dataset.context().note(missing);
            checks_ranks = false;
        }
    };
    Planner planner(dataset, selection);
    const auto add_step = [&](Step step) {
        std::optional<PlannedField> planned = planner.next(step);
        if (planned || step != no_step) {
            check_ranks(step);
        }
        for (; planned && !is_done(); planned = planner.next(step)) {
            for (Assembly& block : planned->blocks) {
                if (!options.partial && !block.choice().filler) {
                    block.refuse_unstated_holes();
                }
                add(planned->choice, std::make_shared<const Assembly>(std::move(block)));
            }
        }
    };
    try {
        add_step(no_step);
        for (std::size_t i = 0; i < selection.steps.size() && !is_done(); ++i) {
            add_step(selection.steps[i]);
            dataset.context().progress(i + 1, selection.steps.size());
        }
    } catch (const Error& /*error*/) {
        walk.flush();
        if (!is_done()) {
            throw;
        }
    }
    walk.flush();
}

// The most extreme value of a choice so far, and the first step that has it.
struct Record {
    struct Place {
        Step step;
        Box box;
    };
    static constexpr std::size_t most_places = 8;

    std::optional<long double> number;
    Step step = no_step;
    /// The boxes that were read and hold it, unless there are too many.
    std::vector<Place> places;
    /// Then the search for it will have summaries too, and some tiles that hold it have not been read.
    bool has_used_summaries = false;

    /// With a null `box`, anywhere in the step.
    [[nodiscard]] bool may_be_in(Step own, const Box* box) const {
        if (!number || has_used_summaries || places.size() > most_places) {
            return own >= step;
        }
        return std::ranges::any_of(places, [&](const Place& place) {
            return place.step == own && (box == nullptr || !intersection(place.box, *box).empty());
        });
    }
};

class ExtremeQuestion final : public FieldQuestion {
public:
    ExtremeQuestion(SharedAssembly assembly, const CellFilter& filter, bool wants_greatest, Record& record)
        : FieldQuestion(std::move(assembly)), filter_(&filter), wants_greatest_(wants_greatest), record_(&record) {}

    [[nodiscard]] bool is_affected_by(const TileSummary& summary) const override {
        record_->has_used_summaries = true;
        // Complex numbers have no range, nor have long doubles that another kind of machine has merged.
        return summary.range.empty() ? type().kind == Kind::complex || type().size > sizeof(double)
                                     : beats(searched_number(type(), end_of(summary.range)), record_->number);
    }

    [[nodiscard]] bool take(const TileSummary& summary) override {
        if (summary.range.empty() || filter_->is_missing(end_of(summary.range))) {
            return false;
        }
        enter(searched_number(type(), end_of(summary.range)));
        return true;
    }

    [[nodiscard]] Commit look(const Box& box, ByteView elements) override {
        std::optional<long double> best;
        if (const Bytes range = range_without(filter_->fills(), type(), elements); !range.empty()) {
            best = searched_number(type(), end_of(range));
        }
        for (std::size_t at = 0; type().kind == Kind::complex && at < elements.size(); at += type().size) {
            const ByteView element = elements.subspan(at, type().size);
            const long double number = searched_number(type(), element);
            best = !std::isnan(number) && beats(number, best) && !filter_->is_missing(element) ? number : best;
        }
        return best ? [this, box, number = *best] { enter_at(number, box); } : Commit();
    }

private:
    [[nodiscard]] const ElementType& type() const { return assembly().type(); }
    [[nodiscard]] ByteView end_of(ByteView range) const {
        return wants_greatest_ ? range.last(type().size) : range.first(type().size);
    }
    [[nodiscard]] bool beats(long double number, std::optional<long double> best) const {
        return !best || (wants_greatest_ ? number > *best : number < *best);
    }
    void enter(long double number) {
        const Step step = assembly().joined().step;
        if (beats(number, record_->number)) {
            record_->number = number;
            record_->step = step;
            record_->places.clear();
        } else if (number == record_->number) {
            record_->step = std::min(record_->step, step);
        }
    }
    void enter_at(long double number, const Box& box) {
        enter(number);
        if (number == record_->number && record_->places.size() <= Record::most_places) {
            record_->places.push_back({assembly().joined().step, box});
        }
    }

    const CellFilter* filter_;
    bool wants_greatest_;
    Record* record_;
};

std::vector<Record> find_extremes(const Dataset& dataset, const Selection& selection, bool wants_greatest) {
    std::vector<Record> records(selection.choices.size());
    std::vector<CellFilter> filters;
    filters.reserve(records.size());
    for (const Choice& choice : selection.choices) {
        filters.emplace_back(choice.variable, Condition());
    }
    TileWalk walk(dataset.context(), sizeof(Record));
    const auto add = [&](std::size_t choice, SharedAssembly field) {
        walk.add(std::make_shared<ExtremeQuestion>(std::move(field), filters[choice], wants_greatest, records[choice]));
    };
    walk_fields(dataset, selection, walk, add, [] { return false; });
    return records;
}

struct Match {
    /// Among the cells of the window, in C order.
    std::int64_t position = 0;
    std::array<std::uint8_t, 16> element{};
};

Coords index_in(const Box& box, std::int64_t position) {
    Coords index = box.origin;
    for (std::size_t axis = box.axes(); axis-- > 0; position /= box.shape[axis]) {
        index[axis] += position % box.shape[axis];
    }
    return index;
}

// Finds a field's first matches. Tiles do not come in the order of their cells, so it keeps the best so far, and
// needs no tile that begins after the last of them.
class MatchQuestion final : public FieldQuestion {
public:
    /// For at most `most` matches from position `first` on, and only while some are `wanted`.
    MatchQuestion(SharedAssembly assembly, const CellFilter& filter, const Record& record, std::int64_t first,
                  std::size_t most, const std::atomic<std::uint64_t>& wanted)
        : FieldQuestion(std::move(assembly)),
          filter_(&filter),
          record_(&record),
          first_(first),
          most_(most),
          wanted_(&wanted) {}

    [[nodiscard]] bool is_affected_by(const TileSummary& summary) const override { return filter_->can_match(summary); }

    [[nodiscard]] bool needs(const Box& box) const override {
        return *wanted_ > 0 && position_of(box, 0) < end_ && position_of(box, volume(box.shape) - 1) >= first_ &&
               record_->may_be_in(assembly().joined().step, &box);
    }

    [[nodiscard]] Commit look(const Box& box, ByteView elements) override {
        const std::size_t size = assembly().type().size;
        std::vector<Match> found;
        filter_->for_each_match(elements, [&](std::size_t cell) {
            const std::int64_t position = position_of(box, static_cast<std::int64_t>(cell));
            if (position >= first_) {
                std::memcpy(found.emplace_back(Match{position}).element.data(), &elements[cell * size], size);
            }
            return found.size() < most_ && position < end_;
        });
        return found.empty() ? Commit() : [this, found = std::move(found)] {
            matches_.insert(matches_.end(), found.begin(), found.end());
            if (matches_.size() >= (end_ == INT64_MAX ? most_ : most_ + most_ / 2)) {
                keep_first();
            }
        };
    }

    /// After the last commit.
    [[nodiscard]] std::vector<Match> take_matches() {
        keep_first();
        return std::exchange(matches_, {});
    }

    /// Null if there can be no more matches.
    [[nodiscard]] std::shared_ptr<MatchQuestion> about_the_rest() const {
        return end_ == INT64_MAX
                   ? nullptr
                   : std::make_shared<MatchQuestion>(assembly_, *filter_, *record_, end_, most_, *wanted_);
    }

private:
    [[nodiscard]] std::int64_t position_of(const Box& box, std::int64_t cell) const {
        const Box& window = assembly().region().window();
        std::int64_t position = 0;
        std::int64_t stride = 1;
        for (std::size_t axis = box.axes(); axis-- > 0; cell /= box.shape[axis]) {
            position += (box.origin[axis] - window.origin[axis] + cell % box.shape[axis]) * stride;
            stride *= window.shape[axis];
        }
        return position;
    }

    void keep_first() {
        std::ranges::sort(matches_, {}, &Match::position);
        matches_.erase(std::ranges::unique(matches_, {}, &Match::position).begin(), matches_.end());
        if (matches_.size() >= most_) {
            matches_.resize(most_);
            end_ = matches_.back().position + 1;
        }
    }

    const CellFilter* filter_;
    const Record* record_;
    std::int64_t first_;
    std::size_t most_;
    const std::atomic<std::uint64_t>* wanted_;
    std::atomic<std::int64_t> end_ = INT64_MAX;
    std::vector<Match> matches_;
};

class MatchSearch {
public:
    /// `counts` has one number for all choices together, or one for each. None is above `count`.
    MatchSearch(const Context& context, std::uint64_t count, const std::vector<std::uint64_t>& counts,
                const MatchVisitor& visit)
        : context_(&context),
          visit_(&visit),
          most_(std::min(count, batch_bytes(context, {.least = 1U << 12U, .best = 1U << 22U}) / sizeof(Match))),
          wanted_(counts.begin(), counts.end()),
          unmet_counts_(counts.size() - std::ranges::count(counts, 0U)),
          kept_(context) {
        kept_.hold(3 * result_size());
    }

    std::uint64_t run(const Dataset& dataset, const Selection& selection, const std::vector<CellFilter>& filters,
                      const std::vector<Record>& records) {
        TileWalk walk(*context_, result_size());
        const auto add = [&](std::size_t choice, SharedAssembly field) {
            std::atomic<std::uint64_t>& wanted = wanted_[std::min(choice, wanted_.size() - 1)];
            if (wanted > 0) {
                auto question = std::make_shared<MatchQuestion>(std::move(field), filters[choice], records[choice], 0,
                                                                most_, wanted);
                walk.add(question);
                walk.add_call([this, choice, question, &wanted] { report(choice, question, wanted); });
            }
        };
        walk_fields(dataset, selection, walk, add, [&] { return unmet_counts_ == 0; });
        return found_;
    }

private:
    [[nodiscard]] std::uint64_t result_size() const { return most_ * sizeof(Match); }

    // A field with more matches than memory holds is searched again from the last one on.
    void report(std::size_t choice, std::shared_ptr<MatchQuestion> question, std::atomic<std::uint64_t>& wanted) {
        while (wanted > 0) {
            const Assembly& field = question->assembly();
            for (const Match& match : question->take_matches()) {
                (*visit_)(choice, field, index_in(field.region().window(), match.position),
                          ByteView(match.element).first(field.type().size));
                ++found_;
                if (--wanted == 0) {
                    --unmet_counts_;
                    return;
                }
            }
            if (question = question->about_the_rest(); !question) {
                return;
            }
            TileWalk again(*context_, result_size());
            again.add(question);
            again.flush();
        }
    }

    const Context* context_;
    const MatchVisitor* visit_;
    /// Of one field at a time.
    std::size_t most_;
    std::vector<std::atomic<std::uint64_t>> wanted_;
    std::size_t unmet_counts_;
    std::uint64_t found_ = 0;
    Claim kept_;
};

// Choices keep their places, so one that is not searched loses its steps.
Selection numbers_of(const Dataset& dataset, Selection selection) {
    for (Choice& choice : selection.choices) {
        const Variable& variable = choice.variable;
        if (is_searchable(variable.type)) {
            continue;
        }
        const std::string message = fmt::format("{}: '{}' is {}, which cannot be searched", dataset.name(),
                                                variable.name, variable.type.name());
        if (choice.named) {
            throw Error(Fault::usage, message);
        }
        if (!variable.type.is_text()) {
            dataset.context().note(message);
        }
        choice.steps.clear();
    }
    return selection;
}

}  // namespace

std::uint64_t search(const Dataset& dataset, const Selection& selection, const Condition& condition,
                     std::uint64_t count, const MatchVisitor& visit) {
    const bool wants_extreme = condition.extreme != Condition::Extreme::none;
    Selection searched = numbers_of(dataset, selection);
    const std::vector<Record> records =
        wants_extreme ? find_extremes(dataset, searched, condition.extreme == Condition::Extreme::greatest)
                      : std::vector<Record>(searched.choices.size());
    std::vector<CellFilter> filters;
    std::vector<std::uint64_t> counts;
    for (Choice& choice : searched.choices) {
        const Record& record = records[filters.size()];
        Condition own = condition;
        if (record.number) {
            own.comparisons = {{.takes_equal = true, .number = *record.number}};
        }
        const bool can_match = filters.emplace_back(choice.variable, own).can_match();
        std::erase_if(choice.steps, [&](Step step) { return !can_match || !record.may_be_in(step, nullptr); });
        counts.push_back(can_match ? count : 0);
    }
    return MatchSearch(dataset.context(), count, wants_extreme ? counts : std::vector{count}, visit)
        .run(dataset, searched, filters, records);
}

}  // namespace muster::array
