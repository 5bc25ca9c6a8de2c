#include <muster/array/writer.hpp>

#include <muster/array/codec/tile_codec.hpp>
#include <muster/array/conventions/error_bound.hpp>
#include <muster/array/grid.hpp>
#include <muster/array/native/frame_writer.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/threads/parallel.hpp>

#include <set>

namespace muster::array {
namespace {

void refuse(const std::string& path, const std::string& flaw) {
    if (!flaw.empty()) {
        fail(Fault::usage, "{}: {}", path, flaw);
    }
}

void check(const std::string& path, const WriterOptions& options) {
    constexpr int highest_level = 19;
    refuse(path, flaw_in(Identity{.rank = options.rank, .writers = options.writers}));
    refuse(path, flaw_in(options.attributes));
    if (options.level < 0 || options.level > highest_level) {
        fail(Fault::usage, "{}: level {} is not from 0 to {}", path, options.level, highest_level);
    }
}

}  // namespace

class Writer::Open {
public:
    Open(std::string name, std::unique_ptr<FrameOutlet> outlet, const WriterOptions& options)
        : context_{.threads = options.threads, .level = options.level},
          rank_(options.rank),
          name_(std::move(name)),
          outlet_(std::move(outlet)),
          frames_(*outlet_, {.rank = options.rank, .writers = options.writers}, options.attributes, options.level) {}

    VariableId define(const Definition& definition) {
        Variable variable{.name = definition.name,
                          .type = definition.type,
                          .axes = definition.shape.size(),
                          .axis_names = definition.axis_names,
                          .fill = definition.fill,
                          .attributes = definition.attributes,
                          .constant = definition.constant,
                          .local = definition.local};
        refuse(name_, flaw_in(variable));
        check_shape(variable, definition.shape, variable.type);
        if (!names_.emplace(bare_name(variable.name)).second) {
            misuse("'{}' is defined twice", variable.name);
        }
        normalise(variable.fill, {.type = variable.type});
        if (definition.order == Order::fortran) {
            std::ranges::reverse(variable.axis_names);
        }
        variables_.push_back(std::move(variable));
        states_.push_back({.shape = definition.shape, .order = definition.order});
        return static_cast<VariableId>(states_.size() - 1);
    }

    void set_precision(VariableId id, const Precision& precision) {
        const Variable& variable = variable_of(id);
        const auto number = static_cast<std::size_t>(id);
        if (const std::string obstacle = obstacle_to_rounding(variable); !obstacle.empty()) {
            misuse("'{}' {}", variable.name, obstacle);
        }
        if (number < written_definitions_ || states_[number].rounding) {
            misuse("the precision of '{}' can be set once, right after it is defined", variable.name);
        }
        states_[number].rounding = begin_rounding(variables_[number], precision, true);
    }

    void set_tolerance(VariableId id, double tolerance) {
        if (!std::isfinite(tolerance) || tolerance < 0) {
            misuse("the tolerance of '{}' must be a finite number of 0 or more, not {}", variable_of(id).name,
                   tolerance);
        }
        set_precision(id, {.tolerance = tolerance});
    }

    void set_keepbits(VariableId id, int bits) {
        if (const int most = mantissa_bits(variable_of(id).type); most > 0 && (bits < 1 || bits > most)) {
            misuse("'{}' can keep 1 to {} bits, not {}", variable_of(id).name, most, bits);
        }
        set_precision(id, {.keepbits = bits});
    }

    void reshape(VariableId id, const Coords& shape) {
        const Variable& variable = variable_of(id);
        State& state = states_[static_cast<std::size_t>(id)];
        check_shape(variable, shape, variable.type);
        if (shape != state.shape && state.last_put == (variable.constant ? no_step : step_)) {
            misuse("{} has been put already, so its shape cannot change", describe(variable, *state.last_put));
        }
        state.shape = shape;
    }

    void begin_step(Step step) {
        refuse_open_step();
        if (step <= last_step_) {
            misuse("steps must ascend, and {} follows {}", step, last_step_);
        }
        step_ = step;
    }

    void end_step() {
        if (step_ == no_step) {
            misuse("no step has been begun");
        }
        commit();
        last_step_ = std::exchange(step_, no_step);
    }

    void close() {
        refuse_open_step();
        write([&] {
            write_definitions(variables_.size());
            outlet_->finish();
        });
    }

    void put(VariableId id, const Box& given, const ElementType& type, ByteView elements, const Coords& ghost) {
        const Variable& variable = variable_of(id);
        State& state = states_[static_cast<std::size_t>(id)];
        const Coords& shape = variable.local ? given.shape : state.shape;
        if (!variable.constant && step_ == no_step) {
            misuse("'{}' is put outside a step, and is no constant", variable.name);
        }
        if (!type.is_valid() || !type.matches(variable.type)) {
            misuse("'{}' is {}, and was given {}", variable.name, variable.type.name(), type.name());
        }
        check_shape(variable, shape, type);
        if (!given.lies_in(shape)) {
            misuse("a box of {} at {} does not lie in '{}', which is {}", to_text(given.shape), to_text(given.origin),
                   variable.name, to_text(shape));
        }
        const Box padded = with_ghosts(variable, given, ghost, type, elements.size());
        const auto in_c_order = [&](const Box& box) {
            return state.order == Order::c ? box : Box{.origin = reversed(box.origin), .shape = reversed(box.shape)};
        };
        const Box whole = in_c_order(Box::whole(shape));
        Directory directory{.variable = static_cast<std::size_t>(id),
                            .step = variable.constant ? no_step : step_,
                            .field = {.shape = whole.shape, .window = whole}};
        const Box box = in_c_order(given);
        state.chunks = state.last_put == directory.step ? state.chunks : 0;
        if (variable.local || !box.empty()) {
            directory.field.chunks.push_back({.box = box,
                                              .grain = tile_shape(box.shape, type.size),
                                              .writer = rank_,
                                              .number = state.chunks++,
                                              .element_size = type.size});
        }
        state.last_put = directory.step;
        write([&] {
            write_definitions(directory.variable + 1);
            frames_.announce(directory);
            if (!box.empty()) {
                put_tiles(directory, type,
                          View::dense(const_cast<std::uint8_t*>(elements.data()), type.size, in_c_order(padded)));
            }
        });
        if (step_ == no_step) {
            commit();
        }
    }

private:
    struct State {
        Coords shape;
        Order order;
        std::optional<Step> last_put;
        /// At that step.
        std::int64_t chunks = 0;
        std::shared_ptr<const Rounding> rounding;
        Lattice lattice;
    };

    template <class... Args>
    [[noreturn]] void misuse(fmt::format_string<Args...> format, Args&&... args) const {
        fail(Fault::usage, "{}: {}", name_, fmt::format(format, std::forward<Args>(args)...));
    }

    // After a failed write nobody knows what the file holds, so nothing more may be committed to it.
    template <class Body>
    void write(const Body& body) {
        if (std::exchange(failed_, true)) {
            fail(Fault::io, "{}: an earlier write failed, so the file cannot go on", name_);
        }
        body();
        failed_ = false;
    }

    // They wait until they are needed, since a precision that is set meanwhile is recorded in them.
    void write_definitions(std::size_t count) {
        for (; written_definitions_ < count; ++written_definitions_) {
            frames_.define(variables_[written_definitions_]);
            states_[written_definitions_].lattice = lattice_of(variables_[written_definitions_]);
        }
    }

    void commit() {
        write([&] {
            write_definitions(variables_.size());
            frames_.commit(step_);
        });
    }

    void refuse_open_step() const {
        if (step_ != no_step) {
            misuse("step {} has not been ended", step_);
        }
    }

    [[nodiscard]] const Variable& variable_of(VariableId id) const {
        if (static_cast<std::size_t>(id) >= states_.size()) {
            misuse("the variable was not defined by this writer");
        }
        return variables_[static_cast<std::size_t>(id)];
    }

    void check_shape(const Variable& variable, const Coords& shape, const ElementType& type) const {
        if (shape.size() != variable.axes || !fits(shape, type.size)) {
            misuse("'{}' cannot have the shape {}", variable.name, to_text(shape));
        }
    }

    [[nodiscard]] Box with_ghosts(const Variable& variable, Box box, const Coords& ghost, const ElementType& type,
                                  std::size_t bytes) const {
        if (!ghost.empty() && (ghost.size() != box.axes() || !fits(ghost, 1))) {
            misuse("'{}' has {} axes, so its ghost cells cannot be {}", variable.name, box.axes(), to_text(ghost));
        }
        for (std::size_t axis = 0; axis < ghost.size(); ++axis) {
            box.origin[axis] -= ghost[axis];
            box.shape[axis] += 2 * ghost[axis];
        }
        if (!fits(box.shape, type.size) || volume(box.shape) * type.size != bytes) {
            misuse("'{}' was given {} values for a box of {}, ghost cells included", variable.name, bytes / type.size,
                   to_text(box.shape));
        }
        return box;
    }

    void put_tiles(const Directory& directory, const ElementType& type, const View& values) {
        const Chunk& chunk = directory.field.chunks.front();
        const ByteView fill = variables_[directory.variable].fill;
        const State& state = states_[directory.variable];
        const auto encode = [&](const Box& tile, std::int64_t position) -> Commit {
            View cells = values.part(tile);
            Bytes cleaned;
            if (needs_normalising({.type = type}) || state.rounding) {
                cells = View::in(cleaned, type.size, tile);
                copy(values.part(tile), cells);
                normalise(cleaned, {.type = type});
            }
            if (state.rounding) {
                state.rounding->apply(cells);
            }
            Bytes payload = encode_tile_address({directory.variable, directory.step, chunk.number, position});
            put_tile(payload, type, fill, cells, context_.level, state.lattice);
            return [this, frame = FrameWriter::seal_tile(std::move(payload))]() mutable {
                outlet_->append(std::move(frame));
            };
        };
        std::vector<Task> tasks;
        for_each_cell(chunk.box, chunk.grain, chunk.box, [&](const Box& tile, std::int64_t position) {
            tasks.emplace_back([&encode, tile, position] { return encode(tile, position); });
        });
        std::size_t next = 0;
        run_pipeline(context_, std::min<std::size_t>(tasks.size(), 2 * thread_count(context_)),
                     [&] { return next < tasks.size() ? std::move(tasks[next++]) : Task(); });
    }

    Context context_;
    std::int64_t rank_;
    std::string name_;
    std::unique_ptr<FrameOutlet> outlet_;
    FrameWriter frames_;
    std::vector<Variable> variables_;
    std::vector<State> states_;
    std::size_t written_definitions_ = 0;
    std::set<std::string> names_;
    Step step_ = no_step;
    Step last_step_ = no_step;
    bool failed_ = false;
};

Writer::Writer(const std::string& path, const WriterOptions& options) {
    check(path, options);
    // A job's nodes may have nowhere to spill to, so the index stays in memory.
    auto outlet = std::make_unique<LiveOutlet>(Context{.memory = UINT64_MAX, .level = options.level},
                                               OutputFile::live(path, options.overwrite));
    const std::string name = outlet->name();
    open_ = std::make_unique<Open>(name, std::move(outlet), options);
}

Writer::Writer(const std::string& name, std::unique_ptr<FrameOutlet> outlet, const WriterOptions& options) {
    check(name, options);
    open_ = std::make_unique<Open>(name, std::move(outlet), options);
}

Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

Writer::Open& Writer::open() const {
    if (!open_) {
        fail(Fault::usage, "the array writer has been closed");
    }
    return *open_;
}

VariableId Writer::define(const Definition& definition) { return open().define(definition); }

void Writer::set_tolerance(VariableId variable, double tolerance) { open().set_tolerance(variable, tolerance); }

void Writer::set_keepbits(VariableId variable, int bits) { open().set_keepbits(variable, bits); }

void Writer::reshape(VariableId variable, const Coords& shape) { open().reshape(variable, shape); }

void Writer::begin_step(Step step) { open().begin_step(step); }

void Writer::end_step() { open().end_step(); }

void Writer::close() {
    open().close();
    open_.reset();
}

void Writer::put_elements(VariableId variable, const Box& box, const ElementType& type, ByteView elements,
                          const Coords& ghost) {
    open().put(variable, box, type, elements, ghost);
}

}  // namespace muster::array
