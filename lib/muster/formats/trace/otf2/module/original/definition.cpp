#include <muster/formats/trace/otf2/module/original/definition.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>

namespace muster::formats::otf2 {
namespace {

struct DefinitionKind {
    Space own_space{};
    /// Of its single values, and then of its arrays.
    std::vector<Space> spaces;
    std::size_t singles = 0;
    /// Which single value is the length of the arrays.
    std::size_t length_at = 0;
    void (*listen)(OTF2_GlobalDefReaderCallbacks*) = nullptr;
    OTF2_ErrorCode (*write)(OTF2_GlobalDefWriter*, const Definition&) = nullptr;

    [[nodiscard]] std::size_t arrays() const { return spaces.size() - singles; }
};

const DefinitionKind& kind_of(Defined kind);

template <class Value>
std::uint64_t bits_of(Value value) {
    if constexpr (std::is_union_v<Value>) {
        return value.uint64;
    } else {
        return static_cast<std::uint64_t>(value);
    }
}

template <class Value>
Value from_bits(std::uint64_t bits) {
    if constexpr (std::is_union_v<Value>) {
        return {.uint64 = bits};
    } else {
        return static_cast<Value>(bits);
    }
}

// Takes the arguments of a callback in their order.
class Packer {
public:
    template <class Value>
    void add(Value value) {
        values_.push_back(bits_of(value));
    }
    // In every definition, the length comes just before the arrays.
    template <class Item>
    void add(const Item* items) {
        std::transform(items, items + values_.back(), std::back_inserter(items_), bits_of<Item>);
    }

    Definition finish(Defined kind) {
        const DefinitionKind& shape = kind_of(kind);
        const std::size_t step = shape.arrays() == 0 ? 1 : values_[shape.length_at];
        values_.insert(values_.end(), items_.begin(), items_.end());
        // The library sets only that part of a union which its type has.
        for (std::size_t at = values_.size() - step; shape.spaces.back() == Space::typed && at < values_.size(); ++at) {
            values_[at] &= mask_of_type(values_[at - step]);
        }
        values_.shrink_to_fit();
        return {kind, std::move(values_)};
    }

private:
    std::vector<std::uint64_t> values_;
    std::vector<std::uint64_t> items_;
};

// Gives the arguments of a call in their order.
class Unpacker {
public:
    explicit Unpacker(const Definition& definition) : singles_(definition.values), items_(definition.items()) {}

    template <class Field>
    auto next() {
        if constexpr (std::is_pointer_v<Field>) {
            using Item = std::remove_const_t<std::remove_pointer_t<Field>>;
            std::vector<Item> items(singles_[next_ - 1]);
            std::ranges::transform(items_.first(items.size()), items.begin(), from_bits<Item>);
            items_ = items_.subspan(items.size());
            return items;
        } else {
            return from_bits<Field>(singles_[next_++]);
        }
    }

    static auto argument(const auto& value) { return value; }
    template <class Item>
    static const Item* argument(const std::vector<Item>& items) {
        return items.data();
    }

private:
    std::span<const std::uint64_t> singles_;
    std::size_t next_ = 0;
    std::span<const std::uint64_t> items_;
};

template <Defined kind, auto set, auto write, class... Fields>
DefinitionKind describe_kind(OTF2_ErrorCode (* /*signature*/)(OTF2_GlobalDefWriter*, Fields...), Space own_space,
                             std::array<Space, sizeof...(Fields)> spaces) {
    constexpr std::array is_array{std::is_pointer_v<Fields>...};
    return {.own_space = own_space,
            .spaces = {spaces.begin(), spaces.end()},
            .singles = static_cast<std::size_t>(std::ranges::count(is_array, false)),
            .length_at = static_cast<std::size_t>(std::ranges::find(is_array, true) - is_array.begin() - 1),
            .listen =
                [](OTF2_GlobalDefReaderCallbacks* callbacks) {
                    on_definition<TakeDefinition>(callbacks, set, [](const TakeDefinition& take, Fields... fields) {
                        Packer packer;
                        (packer.add(fields), ...);
                        take(packer.finish(kind));
                    });
                },
            .write =
                [](OTF2_GlobalDefWriter* writer, const Definition& definition) {
                    Unpacker unpacker(definition);
                    return std::apply([&](const auto&... all) { return write(writer, Unpacker::argument(all)...); },
                                      std::tuple{unpacker.next<Fields>()...});
                }};
}

// Its own space, and then those of its single values and of its arrays.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define KIND(kind, Name, own_space, ...)                                                \
    all[static_cast<std::size_t>(Defined::kind)] =                                      \
        describe_kind<Defined::kind, OTF2_GlobalDefReaderCallbacks_Set##Name##Callback, \
                      OTF2_GlobalDefWriter_Write##Name>(OTF2_GlobalDefWriter_Write##Name, own_space, {__VA_ARGS__})
// NOLINTEND(bugprone-macro-parentheses)

const DefinitionKind& kind_of(Defined kind) {
    static const auto kinds = [] {
        using enum Space;
        std::array<DefinitionKind, defined_kinds> all;
        KIND(paradigm, Paradigm, plain, plain, string, plain);
        KIND(node, SystemTreeNode, node, plain, string, string, node);
        KIND(location_group, LocationGroup, location_group, plain, string, plain, node, location_group);
        KIND(location, Location, location, plain, string, plain, plain, location_group);
        KIND(io_paradigm, IoParadigm, io_paradigm, plain, string, string, plain, plain, plain, plain, plain, typed);
        KIND(attribute, Attribute, attribute, plain, string, string, plain);
        KIND(parameter, Parameter, parameter, plain, string, plain);
        KIND(region, Region, region, plain, string, string, string, plain, plain, plain, string, plain, plain);
        KIND(callsite, Callsite, callsite, plain, string, plain, region, region);
        KIND(callpath, Callpath, callpath, plain, callpath, region);
        KIND(source_line, SourceCodeLocation, source_line, plain, string, plain);
        KIND(context, CallingContext, context, plain, region, source_line, context);
        KIND(generator, InterruptGenerator, generator, plain, string, plain, plain, plain, plain);
        KIND(metric_member, MetricMember, metric_member, plain, string, string, plain, plain, plain, plain, plain,
             string);
        KIND(metric_class, MetricClass, metric, plain, plain, plain, plain, metric_member);
        KIND(group, Group, group, plain, string, plain, plain, plain, plain, dependent);
        KIND(metric_instance, MetricInstance, metric, plain, metric, location, plain, dependent);
        KIND(comm, Comm, comm, plain, string, group, comm, plain);
        KIND(inter_comm, InterComm, comm, plain, string, group, group, comm, plain);
        KIND(window, RmaWin, window, plain, string, comm, plain);
        KIND(dimension, CartDimension, dimension, plain, string, plain, plain);
        KIND(topology, CartTopology, topology, plain, string, comm, plain, dimension);
        KIND(regular_file, IoRegularFile, file, plain, string, node);
        KIND(directory, IoDirectory, file, plain, string, node);
        KIND(handle, IoHandle, handle, plain, string, file, io_paradigm, plain, comm, handle);
        KIND(paradigm_property, ParadigmProperty, plain, plain, plain, plain, typed);
        KIND(node_domain, SystemTreeNodeDomain, plain, node, plain);
        KIND(node_property, SystemTreeNodeProperty, plain, node, string, plain, typed);
        KIND(location_group_property, LocationGroupProperty, plain, location_group, string, plain, typed);
        KIND(location_property, LocationProperty, plain, location, string, plain, typed);
        KIND(metric_recorder, MetricClassRecorder, plain, metric, location);
        KIND(coordinate, CartCoordinate, plain, topology, plain, plain, plain);
        KIND(context_property, CallingContextProperty, plain, context, string, plain, typed);
        KIND(callpath_parameter, CallpathParameter, plain, callpath, parameter, plain, typed);
        KIND(file_property, IoFileProperty, plain, file, string, plain, typed);
        KIND(handle_state, IoPreCreatedHandleState, plain, handle, plain, plain);
        return all;
    }();
    return kinds.at(static_cast<std::size_t>(kind));
}

#undef KIND

Space space_of_members(std::uint64_t group_type) {
    switch (group_type) {
        case OTF2_GROUP_TYPE_LOCATIONS:
        case OTF2_GROUP_TYPE_COMM_LOCATIONS:
            return Space::location;
        case OTF2_GROUP_TYPE_REGIONS:
            return Space::region;
        case OTF2_GROUP_TYPE_METRIC:
            return Space::metric;
        default:
            return Space::plain;
    }
}

Space space_of_scope(std::uint64_t scope_kind) {
    constexpr std::array spaces{Space::location, Space::location_group, Space::node, Space::group};
    return scope_kind < spaces.size() ? spaces[scope_kind] : Space::plain;
}

}  // namespace

Space Definition::own_space() const { return kind_of(kind).own_space; }

Space Definition::space_of(std::size_t value) const {
    const DefinitionKind& shape = kind_of(kind);
    const std::size_t step = value < shape.singles ? 1 : values[shape.length_at];
    switch (const Space space =
                shape.spaces[value < shape.singles ? value : shape.singles + (value - shape.singles) / step]) {
        case Space::typed:
            return space_of_type(values[value - step]);
        case Space::dependent:
            return kind == Defined::group ? space_of_members(values[slot::group_type])
                                          : space_of_scope(values[slot::instance_scope_kind]);
        default:
            return space;
    }
}

std::span<const std::uint64_t> Definition::items() const { return std::span(values).subspan(kind_of(kind).singles); }

bool Definition::is_whole() const {
    const DefinitionKind& shape = kind_of(kind);
    return values.size() >= shape.singles &&
           (shape.arrays() == 0 ? items().empty()
                                : values[shape.length_at] <= (kind == Defined::group ? UINT32_MAX : UINT8_MAX) &&
                                      items().size() == shape.arrays() * values[shape.length_at]);
}

OTF2_ErrorCode Definition::write(OTF2_GlobalDefWriter* writer) const { return kind_of(kind).write(writer, *this); }

void listen_for_definitions(OTF2_GlobalDefReaderCallbacks* callbacks) {
    for (std::size_t kind = 0; kind < defined_kinds; ++kind) {
        kind_of(static_cast<Defined>(kind)).listen(callbacks);
    }
}

}  // namespace muster::formats::otf2
