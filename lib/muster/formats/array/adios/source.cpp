#include <muster/formats/array/adios/source.hpp>

#include <muster/array/grid.hpp>
#include <muster/array/partition.hpp>
#include <muster/array/tile_cache.hpp>
#include <muster/base/fail.hpp>
#include <muster/formats/array/adios/attributes.hpp>
#include <muster/formats/array/adios/contents.hpp>
#include <muster/formats/array/flat/stored_source.hpp>

#include <numeric>
#include <set>

namespace muster::formats::adios {
namespace {

using array::Box;
using array::ChunkAddress;
using array::Coords;
using array::Step;
using array::View;
using protocol::Question;

// The number of a chunk that stands for cells which no block covers.
constexpr std::int64_t zeros = -1;

struct Block {
    Box box;
    // The step in which it was written, and its number there.
    Step step = 0;
    std::int64_t number = 0;
    std::int64_t writer = array::no_rank;
    bool is_value = false;
    // As in `protocol::Block`.
    Bytes elements;
    // Where its elements lie plainly. Null if only the library can read them; nothing if that is yet to be asked.
    std::optional<InputPointer> file;
    std::uint64_t offset = 0;
};

// A variable at a step.
struct Plan {
    std::size_t variable = 0;
    Step step = 0;
    Coords shape;
    std::vector<Block> blocks;
    std::vector<Box> holes;
    bool has_overlaps = false;
    // A writer that keeps no statistics records zeros.
    bool has_ranges = false;
    std::uint64_t largest_block = 0;
    // Guards the blocks' files and offsets.
    std::mutex locating;
};

// ADIOS2 describes the blocks, and decodes those that are compressed. The others are read here, on any thread, and
// only as far as they are wanted.
class BpSource final : public array::Source {
public:
    BpSource(const Context& context, Layout layout, std::shared_ptr<Shared> shared)
        : context_(&context),
          layout_(std::move(layout)),
          shared_(std::move(shared)),
          survey_(shared_->readers.ask<protocol::Listing>(survey_request())),
          contents_(contents_of(context, layout_, survey_)) {}

    [[nodiscard]] const std::string& name() const override { return layout_.path; }
    [[nodiscard]] const array::Contents& contents() const override { return contents_; }
    [[nodiscard]] std::vector<Step> steps_of(std::size_t variable) const override {
        return layout_.is_flattened ? contents_.steps : survey_.variables[variable].steps;
    }

    [[nodiscard]] array::Field field(std::size_t variable, Step step) const override {
        constexpr std::size_t good_read = std::size_t{1} << 14U;
        const std::shared_ptr<Plan> plan = plan_of(variable, step);
        const array::Variable& described = contents_.variables[variable];
        const std::size_t size = described.type.size;
        const auto slab = [&](const Box& box) {
            return box.empty() ? Coords(box.axes(), 1)
                               : array::slab_shape(box.shape, static_cast<std::int64_t>(good_read / size));
        };
        array::Field field{.shape = plan->shape, .window = Box::whole(plan->shape)};
        const std::scoped_lock lock(plan->locating);
        for (std::size_t number = 0; number < plan->blocks.size(); ++number) {
            const Block& block = plan->blocks[number];
            if (described.local || !block.box.empty()) {
                const bool is_read_whole = block.file == nullptr && !block.box.empty();
                field.chunks.push_back({.box = block.box,
                                        .grain = is_read_whole ? block.box.shape : slab(block.box),
                                        .writer = block.writer,
                                        .number = static_cast<std::int64_t>(number),
                                        .element_size = std::max(size, block.is_value ? block.elements.size() : 0)});
            }
        }
        if (shared_->uncovered == Uncovered::filled && !described.fill.empty()) {
            field.holes = plan->holes;
        } else if (shared_->uncovered == Uncovered::filled) {
            for (const Box& hole : plan->holes) {
                field.chunks.push_back(
                    {.box = hole, .grain = slab(hole), .number = zeros, .element_size = size, .is_made_up = true});
            }
        }
        return field;
    }

    void read(const ChunkAddress& address, const View& into, const array::ReadAhead& ahead) const override {
        if (address.chunk->number == zeros) {
            note_zeros(address);
            fill(into, {});
            return;
        }
        const std::shared_ptr<Plan> plan = plan_of(address.variable, address.step);
        const auto number = static_cast<std::size_t>(address.chunk->number);
        const Block& block = plan->blocks.at(number);
        if (block.is_value) {
            fill(into, block.elements);
        } else if (const InputPointer file = locate(*plan, number)) {
            read_stored(*file, block.offset, {.type = type_of(*plan)}, block.box, into);
        } else {
            read_decoded(*plan, number, into, ahead);
        }
    }

    // The writer's figures are used only where reading would take long. Not those of floats: one NaN in a block can
    // spoil them, and nothing shows that it has.
    [[nodiscard]] std::optional<Bytes> stored_ranges(const ChunkAddress& address) const override {
        const array::Variable& variable = contents_.variables[address.variable];
        if (layout_.data_size * shared_->sets <= context_->memory || !variable.fill.empty()) {
            return std::nullopt;
        }
        if (variable.type.is_text() || variable.type.kind == array::Kind::complex) {
            return Bytes();
        }
        if (address.chunk->number == zeros) {
            note_zeros(address);
            return Bytes(as_bytes(std::string(variable.type.size, '\0')));
        }
        const std::shared_ptr<Plan> plan = plan_of(address.variable, address.step);
        const Block& block = plan->blocks.at(address.chunk->number);
        const bool is_integer =
            variable.type.kind == array::Kind::signed_integer || variable.type.kind == array::Kind::unsigned_integer;
        if (!block.is_value && (!is_integer || block.elements.empty() || !plan->has_ranges)) {
            return std::nullopt;
        }
        std::call_once(shared_->noted_ranges, [&] {
            context_->note(name() + ": is larger than --memory, so min and max are those that its writer recorded");
        });
        return block.elements;
    }

private:
    [[nodiscard]] const array::ElementType& type_of(const Plan& plan) const {
        return contents_.variables[plan.variable].type;
    }

    [[nodiscard]] std::string subject_of(const Plan& plan) const {
        return describe(contents_.variables[plan.variable], plan.step);
    }

    [[nodiscard]] protocol::Request request(Question question) const {
        return {
            .question = question, .path = name(), .version = layout_.version, .metadata_size = layout_.metadata_size};
    }

    [[nodiscard]] protocol::Request survey_request() const {
        protocol::Request made = request(Question::survey);
        made.step = layout_.last_attribute_step;
        return made;
    }

    [[nodiscard]] protocol::Request request_at(Step step, Question question, const Plan& plan) const {
        const protocol::Variable& variable = survey_.variables[plan.variable];
        protocol::Request made = request(question);
        made.block_size = plan.largest_block;
        made.variable = variable.name;
        made.step = step;
        made.step_position = std::ranges::lower_bound(variable.steps, step) - variable.steps.begin();
        return made;
    }

    [[nodiscard]] protocol::Request request(Question question, const Plan& plan, std::size_t number) const {
        protocol::Request made = request_at(plan.blocks[number].step, question, plan);
        if (survey_.variables[plan.variable].local || (plan.has_overlaps && !layout_.index)) {
            made.block = plan.blocks[number].number;
        }
        made.start = plan.blocks[number].box.origin;
        made.count = plan.blocks[number].box.shape;
        return made;
    }

    // Null if there is no such file.
    InputPointer data_file(const std::string& path) const {
        const std::scoped_lock lock(files_mutex_);
        InputPointer& file = files_[path];
        if (!file && status_of(path).type == FileStatus::Type::regular) {
            file = std::make_shared<InputFile>(path);
        }
        return file;
    }

    std::shared_ptr<Plan> plan_of(std::size_t variable, Step step) const {
        constexpr std::size_t most_blocks = std::size_t{1} << 16U;
        const std::scoped_lock lock(plans_mutex_);
        if (const auto found = plans_.find({variable, step}); found != plans_.end()) {
            return found->second;
        }
        // The last few stay whatever their size, since reading follows planning at some distance.
        while (planned_blocks_ > most_blocks / shared_->sets && by_age_.size() > 4) {
            planned_blocks_ -= by_age_.front()->blocks.size();
            plans_.erase({by_age_.front()->variable, by_age_.front()->step});
            by_age_.pop_front();
        }
        auto plan = std::make_shared<Plan>();
        plan->variable = variable;
        plan->step = step;
        make_plan(*plan);
        planned_blocks_ += plan->blocks.size();
        by_age_.push_back(plan);
        return plans_[{variable, step}] = plan;
    }

    void make_plan(Plan& plan) const {
        const array::Variable& variable = contents_.variables[plan.variable];
        const BlockIndex::Entry* entry = layout_.index ? layout_.index->find(variable.name, plan.step) : nullptr;
        if (entry != nullptr && entry->has_adios1_transform) {
            fail(Fault::limit, "{}: {} has a transform of ADIOS 1, which ADIOS2 cannot undo", name(), subject_of(plan));
        }
        protocol::Blocks found;
        for (const Step step : layout_.is_flattened ? survey_.variables[plan.variable].steps : std::vector{plan.step}) {
            found = shared_->readers.ask<protocol::Blocks>(request_at(step, Question::blocks, plan));
            for (std::int64_t number = 0; number < std::ssize(found.blocks); ++number) {
                add_block(plan, found.blocks[number], step, number);
            }
        }
        if (layout_.index && (entry == nullptr || entry->places.size() != found.blocks.size())) {
            fail(Fault::damaged, "{}: damaged: the blocks of {} are not those of the index", name(), subject_of(plan));
        }
        // For these versions the library gives the shape of another step, or has its axes in the wrong order.
        if (entry != nullptr) {
            found.shape = found.reversed ? array::reversed(entry->shape) : entry->shape;
        } else if (layout_.is_joined(variable.name)) {
            std::ranges::fill(found.shape, -1);
        }
        if (variable.local) {
            plan.shape = Coords(variable.axes, 0);
        } else if (variable.axes > 0) {
            cover(plan, std::move(found.shape));
        }
        if (layout_.is_joined(variable.name) && !plan.holes.empty()) {
            fail(Fault::limit, "{}: this ADIOS2 misplaces the blocks of the joined array {}; 2.12 does not", name(),
                 subject_of(plan));
        }
        if (entry != nullptr) {
            place_by_index(plan, *entry);
        } else {
            try_locating(plan);
        }
    }

    void add_block(Plan& plan, protocol::Block& found, Step step, std::int64_t number) const {
        const array::Variable& variable = contents_.variables[plan.variable];
        const Box box{.origin = std::move(found.start), .shape = std::move(found.count)};
        if (box.axes() != variable.axes || box.origin.size() != variable.axes ||
            !array::fits(box.shape, variable.type.size) || !box.lies_in(Coords(box.axes(), array::max_array_size)) ||
            (found.is_value && array::volume(box.shape) > 1) || found.elements.size() > array::max_element_size) {
            fail(Fault::damaged, "{}: {} has {} axes, and cannot have a block of {} at {}", name(), subject_of(plan),
                 variable.axes, array::to_text(box.shape), array::to_text(box.origin));
        }
        if (is_cut_at_a_nul(variable.type, found.elements)) {
            omit_once(fmt::format("{}: what follows a NUL in a string of '{}' is left out", name(), variable.name));
        }
        const Block& block =
            plan.blocks.emplace_back(Block{.box = box,
                                           .step = step,
                                           .number = number,
                                           .writer = std::max(found.writer, array::no_rank),
                                           .is_value = found.is_value,
                                           .elements = native_elements(variable.type, found.elements)});
        plan.largest_block = std::max(plan.largest_block, array::volume(box.shape) * variable.type.size);
        plan.has_ranges =
            plan.has_ranges || (!box.empty() && std::ranges::count(block.elements, 0) < std::ssize(block.elements));
    }

    void cover(Plan& plan, Coords shape) const {
        // Local values and joined arrays have a mark, which is negative here, in place of a length.
        const Coords stated = shape;
        std::ranges::replace_if(shape, [](std::int64_t length) { return length < 0; }, 0);
        std::vector<Box> boxes;
        for (const Block& block : plan.blocks) {
            if (block.box.empty()) {
                continue;
            }
            for (std::size_t axis = 0; axis < std::min(shape.size(), block.box.axes()); ++axis) {
                shape[axis] = stated[axis] < 0 ? std::max(shape[axis], block.box.end(axis)) : shape[axis];
            }
            if (shape.size() != block.box.axes() || !block.box.lies_in(shape)) {
                fail(Fault::damaged, "{}: {} has the shape {}, and a block {} outside it", name(), subject_of(plan),
                     array::to_text(shape), to_text(block.box));
            }
            boxes.push_back(block.box);
        }
        if (shape.size() != contents_.variables[plan.variable].axes || !array::fits(shape, type_of(plan).size)) {
            fail(Fault::damaged, "{}: {} cannot have the shape {}", name(), subject_of(plan), array::to_text(shape));
        }
        const array::Partition partition(Box::whole(shape), std::move(boxes));
        plan.shape = std::move(shape);
        plan.holes = partition.holes();
        plan.has_overlaps = partition.has_overlaps();
    }

    void place_by_index(Plan& plan, const BlockIndex::Entry& entry) const {
        // To a global array its writers are a detail, not worth a read for each rank and step of a large run.
        constexpr std::size_t few_groups = std::size_t{1} << 14U;
        const array::Variable& variable = contents_.variables[plan.variable];
        const auto differs = [&](const Block& block) { return block.elements != plan.blocks.front().elements; };
        const bool needs_ranks = variable.local || (variable.axes == 0 && std::ranges::any_of(plan.blocks, differs));
        const bool wants_ranks = needs_ranks || layout_.index->group_count() <= few_groups;
        const auto open = [&](std::uint32_t number) {
            return number > 0 && layout_.data_stem.empty() ? nullptr : data_file(layout_.data_file(number));
        };
        if (wants_ranks && ranks_step_ != plan.step) {
            ranks_ = layout_.index->ranks_at(plan.step, open);
            ranks_step_ = plan.step;
        }
        const auto value = [&](std::size_t number) { return ByteView(plan.blocks[number].elements); };
        std::vector<std::int64_t> writers =
            wants_ranks ? BlockIndex::writers_of(entry, ranks_, open, value) : std::vector<std::int64_t>();
        if (needs_ranks && writers.empty()) {
            writers.resize(plan.blocks.size());
            std::iota(writers.begin(), writers.end(), 0);
            note_once(fmt::format("{}: the ranks that wrote '{}' cannot be told, so its blocks are numbered instead",
                                  name(), variable.name));
        }
        for (std::size_t number = 0; number < plan.blocks.size(); ++number) {
            Block& block = plan.blocks[number];
            const BlockIndex::Place& place = entry.places[number];
            block.file = place.is_compressed ? nullptr : open(place.file);
            block.offset = place.offset;
            block.writer = writers.empty() ? array::no_rank : writers[number];
        }
    }

    // If one block of a variable is compressed, the others are too, and looking for them would decode them twice.
    void try_locating(Plan& plan) const {
        const auto first =
            std::ranges::find_if(plan.blocks, [](const Block& block) { return !block.is_value && !block.box.empty(); });
        if (first == plan.blocks.end()) {
            return;
        }
        if (!plan.has_overlaps && !is_plain_.contains(plan.variable)) {
            is_plain_[plan.variable] = locate(plan, first - plan.blocks.begin()) != nullptr;
        }
        if (plan.has_overlaps || !is_plain_[plan.variable]) {
            for (Block& block : plan.blocks) {
                block.file = nullptr;
            }
        }
    }

    InputPointer locate(Plan& plan, std::size_t number) const {
        const std::scoped_lock lock(plan.locating);
        Block& block = plan.blocks[number];
        if (!block.file) {
            const auto found = shared_->readers.ask<protocol::Location>(request(Question::locate, plan, number));
            block.file = found.file.empty() ? nullptr : data_file(found.file);
            block.offset = found.offset;
        }
        return *block.file;
    }

    void read_decoded(const Plan& plan, std::size_t number, const View& into, const array::ReadAhead& ahead) const {
        const Box& box = plan.blocks[number].box;
        const array::ElementType& type = type_of(plan);
        const protocol::Request asked = request(Question::decode, plan, number);
        if (plan.has_overlaps && layout_.index) {
            omit_once(fmt::format("{}: compressed blocks of '{}' overlap; ADIOS2 gives the last writer's values there",
                                  name(), asked.variable));
        }
        const auto decode = [&](ByteSpan elements) {
            shared_->readers.decode(asked, elements);
            array::normalise(elements, {.type = type});
        };
        array::read_tile({.key = {&survey_.variables[plan.variable].steps[asked.step_position], number},
                          .box = box,
                          .element_size = type.size,
                          .wanted = array::volume(intersection(box, *ahead.wanted).shape),
                          .decode = decode},
                         into, ahead.cache);
    }

    void note_zeros(const ChunkAddress& address) const {
        const array::Variable& variable = contents_.variables[address.variable];
        if (is_new("zeros in " + variable.name)) {
            context_->omit(
                fmt::format("{}: no rank wrote some cells of {}, such as the box {}; filled with 0, unless "
                            "--fill or --partial is given",
                            name(), describe(variable, address.step),
                            to_text(plan_of(address.variable, address.step)->holes.front())));
        }
    }

    void note_once(const std::string& message) const {
        if (is_new(message)) {
            context_->note(message);
        }
    }

    void omit_once(const std::string& message) const {
        if (is_new(message)) {
            context_->omit(message);
        }
    }

    bool is_new(const std::string& topic) const {
        const std::scoped_lock lock(notes_mutex_);
        return noted_.insert(topic).second;
    }

    const Context* context_;
    Layout layout_;
    std::shared_ptr<Shared> shared_;
    protocol::Listing survey_;
    array::Contents contents_;

    mutable std::mutex plans_mutex_;
    mutable std::map<std::pair<std::size_t, Step>, std::shared_ptr<Plan>> plans_;
    mutable std::list<std::shared_ptr<Plan>> by_age_;
    mutable std::size_t planned_blocks_ = 0;
    mutable std::map<std::size_t, bool> is_plain_;
    mutable Step ranks_step_ = array::no_step;
    mutable BlockIndex::Ranks ranks_;

    mutable std::mutex files_mutex_;
    mutable std::map<std::string, InputPointer> files_;
    mutable std::mutex notes_mutex_;
    mutable std::set<std::string> noted_;
};

}  // namespace

std::unique_ptr<array::Source> open_source(const Context& context, Layout layout, std::shared_ptr<Shared> shared) {
    return std::make_unique<BpSource>(context, std::move(layout), std::move(shared));
}

}  // namespace muster::formats::adios
