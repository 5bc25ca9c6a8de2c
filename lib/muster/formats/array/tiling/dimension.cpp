#include <muster/formats/array/tiling/dimension.hpp>

#include <muster/array/conventions/meaning.hpp>
#include <muster/base/digest.hpp>
#include <muster/base/fail.hpp>
#include <muster/base/memory/quota.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/gridded/paths.hpp>

#include <cmath>

namespace muster::formats::tiling {
namespace {

Quota quota_of_values(const Context& context) { return {context, "values of a coordinate that places tiles", 512}; }

// Missing ones are NaN.
std::vector<Real> numbers_of(const Part& part) {
    Buffer<Real> stored;
    array::append_numbers(array::number_type_of(*part.variable), cells_of(part), array::fill_values(*part.variable),
                          stored);
    const array::Packing packing = array::Packing::of(*part.variable);
    std::vector<Real> numbers;
    std::ranges::transform(stored, std::back_inserter(numbers),
                           [&](Real number) { return number * packing.scale + packing.offset; });
    return numbers;
}

AxisTraits traits_of(const Part& coordinate) {
    const array::Variable& variable = *coordinate.variable;
    const std::string units = lower_case(text_attribute(variable.attributes, "units"));
    const std::string name = lower_case(gridded::leaf_of(variable.name));
    const bool is_east = units.ends_with("east") || units.ends_with("_e") || units == "degreee" || units == "degreese";
    const bool is_named_so =
        name == "lon" || name == "longitude" || text_attribute(variable.attributes, "standard_name") == "longitude";
    const Real epsilon =
        variable.type.size < 8 ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
    return {.name = variable.name,
            .epsilon = variable.type.kind == array::Kind::real ? epsilon : 0,
            .is_longitude = (units.empty() && is_named_so) || (units.starts_with("deg") && (is_east || is_named_so))};
}

class ElementsInMemory final : public Elements {
public:
    ElementsInMemory(Bytes cells, std::size_t element_size) : cells_(std::move(cells)), element_size_(element_size) {}

    void read(const array::View& into, const array::ReadAhead& /*ahead*/) const override {
        const auto length = static_cast<std::int64_t>(cells_.size() / element_size_);
        copy(array::View::dense(cells_.data(), element_size_, array::Box::whole({length})).part(into.box), into);
    }

private:
    mutable Bytes cells_;
    std::size_t element_size_;
};

// Nothing if the variable's type is none to reckon with.
std::optional<Bytes> stored_form(const array::Variable& variable, std::span<const Real> values) {
    const array::Packing packing = array::Packing::of(variable);
    Bytes cells;
    const bool is_number = array::with_number_type(array::number_type_of(variable), [&]<class Number>(Number) {
        for (const Real value : values) {
            const Real stored =
                std::clamp<Real>((value - packing.offset) / packing.scale, std::numeric_limits<Number>::lowest(),
                                 std::numeric_limits<Number>::max());
            cells.append(
                array::bytes_of(static_cast<Number>(std::is_integral_v<Number> ? std::round(stored) : stored)));
        }
    });
    return is_number ? std::optional(cells) : std::nullopt;
}

}  // namespace

std::uint64_t digest_of(const Context& context, const Part& coordinate) {
    const std::size_t size = coordinate.variable->type.size;
    const std::int64_t length = coordinate.box.shape.front();
    Digest digest;
    digest.add(array::bytes_of(length));
    digest.add(array::bytes_of(array::Packing::of(*coordinate.variable)));
    if (array::fits(coordinate.box.shape, size) && quota_of_values(context).allows(length * ((size + 7) / 8))) {
        digest.add(cells_of(coordinate));
    }
    return digest.value();
}

bool Dimension::varies() const {
    return std::ranges::any_of(members, [&](const Member& member) { return member.digest != members.front().digest; });
}

void Dimension::require_one_unit() const {
    for (const Member& member : members) {
        const Member& first = members.front();
        const Part& own = *member.coordinate;
        if (own.variable != first.coordinate->variable &&
            array::have_other_units(*own.variable, *first.coordinate->variable)) {
            fail(Fault::conflict, "{}: cannot be placed: its '{}' is in '{}', and that of {} in '{}'",
                 member.tile->file->name(), own.name(), text_attribute(own.variable->attributes, "units"),
                 first.tile->file->name(), text_attribute(first.coordinate->variable->attributes, "units"));
        }
    }
}

void Dimension::join(const Context& context) {
    Quota quota = quota_of_values(context);
    std::uint64_t values = 0;
    std::vector<Stretch> stretches;
    for (const Member& member : members) {
        const Part& own = *member.coordinate;
        const std::string& file = member.tile->file->name();
        if (own.variable->type.is_text() || own.variable->type.kind == array::Kind::complex) {
            throw Error(Fault::conflict,
                        fmt::format("{}: cannot be placed: the files differ in '{}', whose values have no order", file,
                                    own.name()),
                        "if they are tiles, --grid joins them in the order given");
        }
        if (!own.box.empty() && stretches_.try_emplace(member.digest, stretches.size()).second) {
            quota.require(values += own.box.shape.front());
            const Part* bounds = member.tile->bounds_of(own);
            stretches.push_back({file, numbers_of(own), bounds != nullptr ? numbers_of(*bounds) : std::vector<Real>()});
        }
    }
    axis = join_stretches(stretches, traits_of(*members.front().coordinate));
    take_starts();
}

void Dimension::insert_missing_cells(const Context& context) {
    Quota quota = quota_of_values(context);
    std::uint64_t values = axis.values.size();
    std::ranges::for_each(axis.gaps, [&](const Gap& gap) { quota.require(values += gap.cells); });
    axis.insert_missing_cells();
    take_starts();
}

void Dimension::take_starts() {
    for (Member& member : members) {
        member.start = member.coordinate->box.empty() ? 0 : axis.starts[stretches_.at(member.digest)];
    }
}

void Dimension::settle_values() const {
    std::map<std::int64_t, std::int64_t> inserted_at;
    std::ranges::for_each(axis.gaps, [&](const Gap& gap) { inserted_at[gap.before - gap.cells] = gap.cells; });
    struct Settled {
        /// Null if the file's own will do.
        std::shared_ptr<const Elements> elements;
        bool differs = false;
    };
    std::map<std::uint64_t, Settled> by_digest;
    for (const Member& member : members) {
        Part& part = *member.coordinate;
        const auto gap = inserted_at.find(part.box.end(0));
        const std::int64_t length = part.box.shape.front() + (gap == inserted_at.end() ? 0 : gap->second);
        const auto [settled, is_new] = by_digest.try_emplace(member.digest);
        if (is_new) {
            const auto values = std::span(axis.values).subspan(member.start, length);
            settled->second.differs = !std::ranges::equal(numbers_of(part), values.first(part.box.shape.front()));
            std::optional<Bytes> cells = stored_form(*part.variable, values);
            if (cells && (settled->second.differs || length > part.box.shape.front())) {
                settled->second.elements =
                    std::make_shared<ElementsInMemory>(std::move(*cells), part.variable->type.size);
            }
        }
        if (settled->second.elements) {
            part.elements = settled->second.elements;
            part.ghost.clear();
            part.box.shape.front() = length;
        }
        if (settled->second.differs) {
            member.tile->file->account.omit(
                fmt::format("its '{}' gives way to another file's, where they differ by rounding or by a whole circle",
                            part.name()));
        }
    }
}

}  // namespace muster::formats::tiling
