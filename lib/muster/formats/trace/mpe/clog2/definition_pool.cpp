#include <muster/formats/trace/mpe/clog2/definition_pool.hpp>

namespace muster::formats::clog2 {

DefinitionPool::Handle DefinitionPool::keep(trace::Kind kind, const trace::Name& name) {
    // With its entries in the `Job`, and its place among a part's names.
    constexpr std::uint64_t name_bytes = 640;
    const std::scoped_lock lock(mutex_);
    auto known = places_.find(&name);
    if (known == places_.end()) {
        share_.add(name_bytes);
        names_.push_back(std::make_shared<const trace::Name>(name));
        known = places_.emplace(names_.back().get(), names_.size() - 1).first;
    }
    return 1 + known->second * trace::kind_names.size() + static_cast<std::uint64_t>(kind);
}

EventType DefinitionPool::type_of(Handle handle) const {
    const std::scoped_lock lock(mutex_);
    return {static_cast<trace::Kind>((handle - 1) % trace::kind_names.size()),
            names_[(handle - 1) / trace::kind_names.size()]};
}

const Gid* DefinitionPool::keep(const Gid& gid) {
    // With its group in the `Job`.
    constexpr std::uint64_t gid_bytes = 512;
    const std::scoped_lock lock(mutex_);
    const auto [kept, is_new] = gids_.insert(gid);
    share_.add(is_new ? gid_bytes : 0);
    return &*kept;
}

}  // namespace muster::formats::clog2
