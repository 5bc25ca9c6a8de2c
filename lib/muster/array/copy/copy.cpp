#include <muster/array/copy/copy.hpp>

#include <muster/array/copy/chunk_shape.hpp>
#include <muster/array/copy/planner.hpp>
#include <muster/array/copy/transfer.hpp>
#include <muster/array/grid.hpp>
#include <muster/base/fail.hpp>

namespace muster::array {
namespace {

constexpr std::int64_t max_grid_chunks = std::int64_t{1} << 22U;

std::vector<Chunk> as_chunks(const std::vector<Box>& boxes) {
    std::vector<Chunk> chunks;
    chunks.reserve(boxes.size());
    for (const Box& box : boxes) {
        chunks.push_back({.box = box});
    }
    return chunks;
}

std::vector<Chunk> writers_chunks(const Assembly& assembly) {
    std::vector<Chunk> chunks = as_chunks(assembly.partition().boxes());
    for (std::size_t i = 0; i < chunks.size(); ++i) {
        chunks[i].writer = assembly.joined().contributions[i].chunk->writer;
    }
    if (assembly.choice().filler) {
        std::ranges::move(as_chunks(assembly.partition().holes()), std::back_inserter(chunks));
    }
    return chunks;
}

std::vector<Chunk> grid_chunks(const Assembly& assembly, const std::vector<Box>& boxes, const Coords& cell) {
    std::vector<Chunk> chunks;
    for (const Box& box : boxes) {
        if (cell_count(box.shape, cell) > max_grid_chunks - std::ssize(chunks)) {
            fail(Fault::limit, "--chunks {} would cut '{}' into more than {} chunks", to_text(cell),
                 assembly.choice().variable.name, max_grid_chunks);
        }
        // So that the same budget can read the output again.
        check_box_count(assembly.dataset().context(), chunks.size() + cell_count(box.shape, cell));
        for_each_cell(
            Box::whole(assembly.region().shape()), cell, box,
            [&](const Box& part, std::int64_t /*position*/) { chunks.push_back({.box = intersection(part, box)}); });
    }
    return chunks;
}

std::vector<Chunk> lay_out(const Assembly& assembly, const Layout& layout) {
    const Box& window = assembly.region().window();
    const bool filled = assembly.choice().filler && !window.empty();
    const std::vector<Box> boxes = filled ? std::vector{window} : assembly.partition().covered();
    std::vector<Chunk> chunks;
    if (layout.kind == Layout::Kind::as_given) {
        return writers_chunks(assembly);
    }
    if (layout.kind == Layout::Kind::keep) {
        chunks = writers_chunks(assembly);
    } else if (Coords cell = chunk_asked_for(layout, assembly.choice().variable); !cell.empty()) {
        std::ranges::transform(cell, assembly.region().shape(), cell.begin(),
                               [](std::int64_t asked, std::int64_t whole) {
                                   return asked > 0 ? asked : std::max<std::int64_t>(whole, 1);
                               });
        chunks = grid_chunks(assembly, boxes, cell);
    } else {
        return as_chunks(boxes);
    }
    std::ranges::stable_sort(chunks, std::less(), &Chunk::box);
    const auto repeats = std::ranges::unique(chunks, {}, &Chunk::box);
    chunks.erase(repeats.begin(), repeats.end());
    return chunks;
}

// Offers the series, if there is one. One rank's own dump goes step by step, to be told which ranks are missing.
Needs begin_delivery(Delivery delivery, Sink& sink) {
    const std::vector<Choice>& choices = delivery.selection.choices;
    if (choices.size() == 1 && !choices[0].series.empty() && delivery.dataset.join().missing_ranks(no_step).empty()) {
        delivery.series = choices.data();
    }
    return sink.begin(delivery);
}

class Copier {
public:
    Copier(const Delivery& delivery, Sink& sink, Schedule* schedule, bool as_is)
        : dataset_(&delivery.dataset),
          selection_(&delivery.selection),
          layout_(&delivery.layout),
          sink_(&sink),
          schedule_(schedule),
          as_is_(as_is),
          needs_(begin_delivery(delivery, sink)),
          transfer_(dataset_->context(), sink, field_count(*selection_), needs_, schedule),
          planner_(*dataset_, *selection_),
          reads_whole_(selection_->steps.size() == dataset_->steps().size()) {}

    void run() {
        const std::vector<Choice>& choices = selection_->choices;
        // Any other lost rank shows as a hole, or holds nothing that was asked for.
        const auto could_hide_a_loss = [](const Choice& choice) {
            return !choice.named || choice.variable.local || choice.variable.axes == 0;
        };
        checks_ranks_ = !as_is_ && std::ranges::any_of(choices, could_hide_a_loss);
        note_unfollowed_layout();
        if (!needs_.has_series) {
            copy_step(no_step);
            for (const Step step : selection_->steps) {
                copy_step(step);
            }
        }
        transfer_.flush();
        std::set<std::size_t> variables;
        std::ranges::transform(choices, std::inserter(variables, variables.end()), &Choice::number);
        if (reads_whole_ && variables.size() == dataset_->variables().size()) {
            std::vector<const Source*> sources;
            for (const auto& source : dataset_->join().sources()) {
                if (schedule_ == nullptr || schedule_->takes({.bytes = UINT32_MAX})) {
                    sources.push_back(source.get());
                }
            }
            parallel_for(dataset_->context(), sources.size(), [&](std::size_t i) { sources[i]->verify_rest(); });
        }
        sink_->finish();
    }

private:
    static double field_count(const Selection& selection) {
        double count = 0;
        for (const Choice& choice : selection.choices) {
            count += static_cast<double>(choice.steps.size());
        }
        return count;
    }

    void note_unfollowed_layout() const {
        const auto spans_steps = [&](const Choice& choice) {
            return steps_asked_for(*layout_, *dataset_, choice.variable) > 1;
        };
        if (needs_.holes == Needs::Holes::recorded && std::ranges::any_of(selection_->choices, spans_steps)) {
            dataset_->context().note("the output's format has no chunks that span steps");
        }
        if (needs_.holes == Needs::Holes::recorded || layout_->kind == Layout::Kind::coalesce) {
            return;
        }
        if (layout_->kind != Layout::Kind::grid) {
            dataset_->context().note("the output's format cannot keep the writers' chunks");
        } else if (!needs_.cuts_chunks) {
            dataset_->context().note("the output's format has no chunks to lay out");
        }
    }

    void copy_step(Step step) {
        bool has_fields = false;
        while (std::optional<PlannedField> planned = planner_.next(step)) {
            has_fields = true;
            reads_whole_ =
                reads_whole_ && (planned->meets_all_chunks || selection_->choices[planned->choice].subscripts.empty());
            std::int64_t next_chunk = 0;
            for (Assembly& block : planned->blocks) {
                const std::shared_ptr<OutputField> field = lay_out_field(planned->choice, std::move(block), next_chunk);
                if (Commit begun = sink_->begin_field(*field)) {
                    transfer_.add_call([field, begun = std::move(begun)] { begun(); });
                }
                transfer_.add_field(field, 1 / static_cast<double>(planned->blocks.size()));
            }
        }
        if (step != no_step || has_fields) {
            // After the fields, since a hole says more of a lost file than its rank does.
            check_ranks(step);
            transfer_.add_call([this, step] { sink_->end_step(step); });
        }
    }

    void check_ranks(Step step) {
        const std::string missing = checks_ranks_ ? dataset_->join().missing_ranks(step) : "";
        if (missing.empty()) {
            return;
        }
        if (!dataset_->join().options().accepts_missing()) {
            throw Error(Fault::conflict, missing, "a file may be lost or unfinished; --partial goes on without it");
        }
        dataset_->context().omit(missing);
        checks_ranks_ = false;
    }

    std::shared_ptr<OutputField> lay_out_field(std::size_t number, Assembly planned, std::int64_t& next_chunk) {
        const Choice& choice = selection_->choices[number];
        auto field = std::make_shared<OutputField>(
            OutputField{.choice = number, .assembly = std::move(planned), .cells_before = cells_});
        const Assembly& assembly = field->assembly;
        const Box& window = assembly.region().window();
        if (!choice.subscripts.empty()) {
            reads_whole_ = reads_whole_ && volume(window.shape) >= volume(assembly.joined().window.shape);
        }
        cells_ = wrapping_add(cells_, volume(window.shape));
        if (as_is_) {
            field->holes = assembly.stated_holes();
        } else if (!assembly.partition().holes().empty()) {
            accept_holes(number, assembly);
            field->holes = choice.filler ? std::vector<Box>() : assembly.partition().holes();
        }
        if (needs_.holes != Needs::Holes::recorded || choice.variable.local) {
            field->chunks.push_back({.box = window, .writer = assembly.joined().writer});
        } else {
            field->chunks = lay_out(assembly, *layout_);
        }
        for (Chunk& chunk : field->chunks) {
            chunk.element_size = assembly.type().size;
            chunk.grain = tile_shape(chunk.box.shape, chunk.element_size);
            chunk.number = next_chunk++;
        }
        return field;
    }

    void accept_holes(std::size_t number, const Assembly& assembly) {
        const Choice& choice = assembly.choice();
        const Context& context = dataset_->context();
        if (!choice.filler && !dataset_->join().options().partial) {
            assembly.refuse_unstated_holes();
        }
        if (!reported_.insert(number).second) {
            return;
        }
        const std::string holes = assembly.describe_holes(assembly.partition().holes());
        if (choice.filler) {
            context.omit(holes + "; filled");
        } else if (needs_.holes != Needs::Holes::filled) {
            context.note(holes + "; kept as holes");
        } else if (!choice.variable.fill.empty()) {
            context.note(holes + "; they get its fill value");
        } else if (context.lossy) {
            context.omit(holes + "; they become NaN, or 0 in a type without it");
        } else {
            throw Error(Fault::limit, holes + ", and the output's format cannot hold holes",
                        "--fill X gives them a value; --lossy writes NaN or 0");
        }
    }

    const Dataset* dataset_;
    const Selection* selection_;
    const Layout* layout_;
    Sink* sink_;
    Schedule* schedule_;
    bool as_is_;
    Needs needs_;
    Transfer transfer_;
    Planner planner_;
    bool reads_whole_;
    bool checks_ranks_ = false;
    std::int64_t cells_ = 0;
    std::set<std::size_t> reported_;
};

}  // namespace

void copy(const Dataset& dataset, const Selection& selection, Sink& sink, const Layout& layout,
          const Identity& identity) {
    copy_shared({.dataset = dataset, .selection = selection, .layout = layout, .identity = identity}, sink, nullptr);
}

void copy_shared(const Delivery& delivery, Sink& sink, Schedule* schedule) {
    if (const std::string flaw = flaw_in(delivery.layout, delivery.dataset, delivery.selection); !flaw.empty()) {
        throw Error(Fault::usage, flaw);
    }
    Copier(delivery, sink, schedule, false).run();
}

void copy_as_is(const Dataset& dataset, Sink& sink, const Request& request) {
    if (dataset.join().sources().size() != 1) {
        fail(Fault::usage, "{}: one input is needed, not {}", dataset.name(), dataset.join().sources().size());
    }
    Copier({.dataset = dataset,
            .selection = select(dataset, request),
            .layout = {.kind = Layout::Kind::keep},
            .identity = dataset.join().sources().front()->contents().identity},
           sink, nullptr, true)
        .run();
}

}  // namespace muster::array
