#pragma once

#include <muster/base/memory/store.hpp>

#include <algorithm>
#include <list>
#include <map>
#include <optional>

namespace muster {

/// An ordered map of plain keys and values, of any size. It is cut into pages, and those that were used longest ago go
/// to a `Store` when the budget has no room. So it stays quick while keys that are used together sort together.
template <class Key, class Value>
class PagedMap {
public:
    struct Entry {
        Key key;
        Value value;
    };

    explicit PagedMap(const Context& context) : PagedMap(context, std::make_shared<Store>(context)) {}
    /// Where maps are many, a store for each would take a descriptor for each.
    PagedMap(const Context& context, std::shared_ptr<Store> store) : claim_(context), store_(std::move(store)) {}

    [[nodiscard]] bool empty() const { return size_ == 0; }

    /// The value of `key`, which is `otherwise` if it is new. The reference lasts until the next call.
    Value& at(const Key& key, const Value& otherwise = {}) {
        Page* page = &open(page_of(key));
        auto entry = std::ranges::lower_bound(page->entries, key, {}, &Entry::key);
        if (entry != page->entries.end() && entry->key == key) [[likely]] {
            page->is_changed = true;
            return entry->value;
        }
        if (page->entries.size() == page_entries) {
            split(*page, static_cast<std::size_t>(entry - page->entries.begin()));
            return at(key, otherwise);
        }
        ++size_;
        page->is_changed = true;
        page->next_place = static_cast<std::uint16_t>(entry - page->entries.begin() + 1);
        return page->entries.insert(entry, {key, otherwise})->value;
    }

    /// The lowest entry whose key is not below `key`.
    [[nodiscard]] std::optional<Entry> first_from(const Key& key) {
        for (auto page = empty() ? pages_.end() : page_of(key); page != pages_.end(); ++page) {
            const std::vector<Entry>& entries = open(page).entries;
            if (const auto entry = std::ranges::lower_bound(entries, key, {}, &Entry::key); entry != entries.end()) {
                return *entry;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Value> find(const Key& key) {
        const std::optional<Entry> entry = first_from(key);
        return entry && entry->key == key ? std::optional(entry->value) : std::nullopt;
    }
    [[nodiscard]] bool contains(const Key& key) { return find(key).has_value(); }

    /// `key` must be there.
    void erase(const Key& key) {
        const auto found = page_of(key);
        Page& page = open(found);
        page.entries.erase(std::ranges::lower_bound(page.entries, key, {}, &Entry::key));
        page.is_changed = true;
        --size_;
        if (page.entries.empty() && found != pages_.begin()) {
            if (page.offset) {
                free_offsets_.push_back(*page.offset);
            }
            recent_.erase(*page.recency);
            pages_.erase(found);
        }
    }

private:
    struct Page {
        /// Ascending. Empty while it is in the store alone.
        std::vector<Entry> entries;
        std::optional<typename std::list<Page*>::iterator> recency;
        std::optional<std::uint64_t> offset;
        std::uint32_t stored_entries = 0;
        /// Right after the entry that was added last.
        std::uint16_t next_place = 0;
        bool is_changed = false;
    };
    /// By the lowest key that each may hold. The first has no such bound.
    using Pages = std::map<std::optional<Key>, Page>;

    static_assert(std::is_trivially_copyable_v<Entry>);
    static constexpr std::size_t page_entries = 4096 / sizeof(Entry);
    static constexpr std::size_t page_bytes = page_entries * sizeof(Entry);
    static constexpr std::size_t index_bytes = sizeof(typename Pages::value_type) + 48;
    static constexpr std::size_t least_pages = 4;

    typename Pages::iterator page_of(const Key& key) {
        return pages_.size() > 1 ? std::prev(pages_.upper_bound(key))
               : pages_.empty()  ? pages_.try_emplace(std::nullopt).first
                                 : pages_.begin();
    }

    Page& open(typename Pages::iterator found) {
        Page& page = found->second;
        if (page.recency) [[likely]] {
            recent_.splice(recent_.begin(), recent_, *page.recency);
        } else {
            load(page);
        }
        return page;
    }

    void load(Page& page) {
        const auto needed = [&] { return (recent_.size() + 1) * page_bytes + pages_.size() * index_bytes; };
        while (recent_.size() >= least_pages && !claim_.try_hold(needed())) {
            evict_oldest();
        }
        claim_.hold(needed());
        page.recency = recent_.insert(recent_.begin(), &page);
        page.entries.reserve(page_entries);
        page.entries.resize(page.stored_entries);
        if (page.offset) {
            store_->read(*page.offset, bytes_in(page.entries));
        }
    }

    void evict_oldest() {
        Page& page = *recent_.back();
        recent_.pop_back();
        page.recency.reset();
        page.stored_entries = static_cast<std::uint32_t>(page.entries.size());
        std::vector<Entry> entries = std::exchange(page.entries, {});
        if (!std::exchange(page.is_changed, false)) {
            return;
        }
        if (!page.offset && !free_offsets_.empty()) {
            page.offset = free_offsets_.back();
            free_offsets_.pop_back();
        }
        if (page.offset) {
            store_->overwrite(*page.offset, bytes_in(entries));
        } else {
            entries.resize(page_entries);
            page.offset = store_->append(bytes_in(entries)).offset;
        }
    }

    // `full` was the last to be used, so it stays in memory while the other is opened.
    // Keys that ascend would leave every page half empty, so then the cut is at the new key's `place`.
    void split(Page& full, std::size_t place) {
        const std::size_t kept =
            place == full.next_place ? std::clamp(place, page_entries / 2, page_entries - 1) : page_entries / 2;
        const auto middle = full.entries.begin() + static_cast<std::ptrdiff_t>(kept);
        Page& upper = open(pages_.try_emplace(middle->key).first);
        upper.entries.assign(middle, full.entries.end());
        full.entries.erase(middle, full.entries.end());
        full.is_changed = upper.is_changed = true;
    }

    Claim claim_;
    std::shared_ptr<Store> store_;
    Pages pages_;
    /// Those in memory, the last to be used first.
    std::list<Page*> recent_;
    std::vector<std::uint64_t> free_offsets_;
    std::uint64_t size_ = 0;
};

}  // namespace muster
