#include <muster/array/copy/decompositions.hpp>

namespace muster::array {

void Decompositions::add(std::size_t variable, JoinedField field) {
    // Fewer are as quick to join again.
    constexpr std::size_t least_chunks = 8;
    constexpr std::uint64_t for_each_field = 128;
    constexpr std::size_t most_compared = 16;
    if (field.contributions.size() < least_chunks || !fields_claim_.try_hold((fields_.size() + 1) * for_each_field)) {
        return;
    }
    const auto own_of = [](const Contribution& each) { return std::pair(each.holding.variable, each.holding.step); };
    const std::pair key(variable, field.step);
    Known known{.index = nullptr, .type = field.type, .own = own_of(field.contributions.front())};
    if (std::ranges::count(field.contributions, *known.own, own_of) != std::ssize(field.contributions)) {
        known.own.reset();
    }
    auto alike = indexes_.begin();
    for (std::size_t left = known.own ? most_compared : 0; left > 0 && alike != indexes_.end(); --left, ++alike) {
        if (alike->is_cut_as(field)) {
            indexes_.splice(indexes_.begin(), indexes_, alike);
            known.index = &indexes_.front();
            fields_.emplace(key, known);
            return;
        }
    }
    // The first takes no more than joining its field does, and without it each part would look at every chunk.
    if (FieldIndex index(std::move(field), *partitions_);
        indexes_.empty() || claim_.held() + index.size_in_bytes() <= claim_.room()) {
        claim_.hold(claim_.held() + index.size_in_bytes());
        known.index = &indexes_.emplace_front(std::move(index));
        fields_.emplace(key, known);
    }
}

std::optional<JoinedField> Decompositions::find(const Choice& choice, Step step) const {
    const auto found = fields_.find({choice.number, step});
    if (found == fields_.end() || choice.subscripts.empty()) {
        return std::nullopt;
    }
    const Known& known = found->second;
    Box region;
    for (const Subscript& subscript : choice.subscripts) {
        if (!subscript.start || !subscript.stop || subscript.stride || subscript.is_index) {
            return std::nullopt;
        }
        region.origin.push_back(*subscript.start);
        region.shape.push_back(*subscript.stop - *subscript.start);
    }
    if (!region.lies_in(known.index->shape())) {
        return std::nullopt;
    }
    JoinedField field = known.index->around(region);
    field.step = step;
    field.type = known.type;
    for (Contribution& contribution : field.contributions) {
        Holding& holding = contribution.holding;
        std::tie(holding.variable, holding.step) = known.own.value_or(std::pair(holding.variable, holding.step));
    }
    return field;
}

}  // namespace muster::array
