#include <muster/formats/array/hdf5/viewer_forms.hpp>

#include <muster/array/subscript.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/mark_check.hpp>
#include <muster/formats/array/gridded/marks.hpp>

#include <map>

namespace muster::formats::hdf5 {
namespace {

template <class Bits>
void exchange_bits(ByteSpan cells, Bits one, Bits other) {
    for (std::size_t at = 0; at < cells.size(); at += sizeof(Bits)) {
        const auto bits = load<Bits>(&cells[at]);
        store<Bits>(&cells[at], bits == one || bits == other ? bits ^ one ^ other : bits);
    }
}

class FilledAgain final : public Elements {
public:
    FilledAgain(std::shared_ptr<const Elements> stored, Bytes fill)
        : stored_(std::move(stored)), fill_(std::move(fill)) {}

    void read(const array::View& into, const array::ReadAhead& ahead) const override {
        Bytes cells;
        const array::View dense = into.is_dense() ? into : array::View::in(cells, into.element_size, into.box);
        stored_->read(dense, ahead);
        exchange_with_nan({dense.data, dense.size_in_bytes()}, fill_);
        if (dense.data != into.data) {
            copy(dense, into);
        }
    }
    [[nodiscard]] array::Coords grain() const override { return stored_->grain(); }

private:
    std::shared_ptr<const Elements> stored_;
    Bytes fill_;
};

class StackedSteps final : public Elements {
public:
    explicit StackedSteps(std::vector<std::shared_ptr<const Elements>> steps) : steps_(std::move(steps)) {}

    void read(const array::View& into, const array::ReadAhead& ahead) const override {
        const auto rest = [](const array::Coords& all) { return array::Coords(all.begin() + 1, all.end()); };
        const array::Box& all = ahead.wanted != nullptr ? *ahead.wanted : into.box;
        const array::Box wanted{rest(all.origin), rest(all.shape)};
        array::View layer{
            into.data, into.element_size, {rest(into.box.origin), rest(into.box.shape)}, rest(into.strides)};
        for (std::int64_t i = 0; i < into.box.shape.front(); ++i) {
            layer.data = into.data + i * into.strides.front();
            steps_.at(into.box.origin.front() + i)->read(layer, {.cache = ahead.cache, .wanted = &wanted});
        }
    }
    [[nodiscard]] array::Coords grain() const override {
        array::Coords grain = steps_.front()->grain();
        grain.insert(grain.begin(), grain.empty() ? 0 : 1, 1);
        return grain;
    }

private:
    std::vector<std::shared_ptr<const Elements>> steps_;
};

// The datasets of the later steps are left without elements.
void stack_steps(Inventory& inventory, StoredArray& first, const std::map<std::string, StoredArray*>& by_path) {
    array::Variable& variable = first.variable;
    const std::string mark(text_attribute(variable.attributes, marks::first_step));
    const std::vector<std::string_view> words = split(mark, " ");
    const std::int64_t count = words.size() > 2 ? to_integer(words[0]).value_or(0) : 0;
    const auto steps = count > 0 && count <= std::ssize(by_path) ? marks::parse_steps(words[1], count) : std::nullopt;
    const std::string path = variable.name.substr(0, variable.name.rfind('.'));
    if (!steps || variable.name != path_of_step(path, steps->front()) || by_path.contains(path)) {
        fail(Fault::damaged, "{}: '{}' does not fit its {}, or later steps are missing", inventory.file->name(),
             variable.name, marks::first_step);
    }
    std::vector<std::shared_ptr<const Elements>> elements;
    for (const array::Step step : *steps) {
        const auto found = by_path.find(path_of_step(path, step));
        StoredArray* one = found == by_path.end() ? nullptr : found->second;
        if (one == nullptr || !one->elements || one->shape != first.shape || one->variable.type != variable.type) {
            fail(Fault::damaged, "{}: '{}' is missing, or has another shape or type than '{}'", inventory.file->name(),
                 path_of_step(path, step), variable.name);
        }
        if (one != &first && !one->variable.attributes.empty()) {
            inventory.account.omit(fmt::format("the attributes of the later steps of '{}' are left out", path));
        }
        elements.push_back(std::move(one->elements));
    }
    first.elements = std::make_shared<StackedSteps>(std::move(elements));
    variable.name = path;
    variable.axis_names.resize(first.shape.size());
    variable.axis_names.insert(variable.axis_names.begin(), mark.substr(words[0].size() + words[1].size() + 2));
    first.shape.insert(first.shape.begin(), count);
    variable.axes = first.shape.size();
    drop_attribute(variable.attributes, marks::first_step);
    variable.attributes.push_back(array::Attribute::text(std::string(marks::steps), std::string(words[1])));
    variable.attributes.push_back(marks::dimensions_attribute(variable.axis_names));
}

}  // namespace

std::string path_of_step(std::string_view path, array::Step step) { return fmt::format("{}.step{}", path, step); }

array::Attribute first_step_mark(const std::vector<array::Step>& steps, std::string_view axis) {
    return array::Attribute::text(std::string(marks::first_step),
                                  fmt::format("{} {} {}", steps.size(), array::steps_text(steps), axis));
}

void exchange_with_nan(ByteSpan cells, ByteView fill) {
    if (fill.size() == sizeof(float)) {
        exchange_bits<std::uint32_t>(cells, load<std::uint32_t>(fill.data()), 0x7FC0'6D75);
    } else {
        exchange_bits<std::uint64_t>(cells, load<std::uint64_t>(fill.data()), 0x7FF8'0000'0000'6D75);
    }
}

void undo_viewer_forms(Inventory& inventory) {
    const std::string group = std::string(marks::for_viewers) + '/';
    if (find_attribute(inventory.attributes, group + std::string(marks::for_viewers)) == nullptr) {
        return;
    }
    std::erase_if(inventory.attributes, [&](const array::Attribute& one) { return one.name.starts_with(group); });
    std::erase_if(inventory.arrays, [&](const StoredArray& one) { return one.variable.name.starts_with(group); });
    std::map<std::string, StoredArray*> by_path;
    for (StoredArray& stored : inventory.arrays) {
        by_path[stored.variable.name] = &stored;
    }
    for (StoredArray& stored : inventory.arrays) {
        array::Variable& variable = stored.variable;
        if (find_attribute(variable.attributes, marks::first_step) != nullptr) {
            stack_steps(inventory, stored, by_path);
        }
        const array::Attribute* fill = find_attribute(variable.attributes, marks::nan_for);
        if (fill != nullptr && stored.elements && fill->type == variable.type && fill->count() == 1 &&
            (fill->type == array::type_of<float>() || fill->type == array::type_of<double>())) {
            stored.elements = std::make_shared<FilledAgain>(std::move(stored.elements), fill->elements);
            drop_attribute(variable.attributes, marks::nan_for);
        }
    }
    std::erase_if(inventory.arrays, [](const StoredArray& stored) { return !stored.elements; });
}

}  // namespace muster::formats::hdf5
