#include <muster/array/native/dump_set.hpp>

namespace muster::array {

std::shared_ptr<DumpSet> DumpSet::of(const Context& context) {
    static std::mutex mutex;
    static std::map<const Context*, std::weak_ptr<DumpSet>> sets;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<DumpSet> set = sets[&context].lock();
    if (!set) {
        std::erase_if(sets, [](const auto& entry) { return entry.second.expired(); });
        sets[&context] = set = std::make_shared<DumpSet>(context);
    }
    return set;
}

void DumpSet::admit(container::Index& index) {
    std::unique_lock lock(mutex_);
    const std::uint64_t wanted = kept_pages_.held() + container::Index::most_kept_bytes;
    const bool may_keep = wanted <= kept_pages_.spare_room() && kept_pages_.try_hold(wanted);
    lock.unlock();
    index.spill_to(shelves_, may_keep);
}

}  // namespace muster::array
