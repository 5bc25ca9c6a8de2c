#pragma once

#include <muster/base/memory/store.hpp>

#include <cstring>

namespace muster {

/// Pages for any number of `PagedVector`s. Those that have not been used lately go to a `Store` when the budget has no
/// room. It keeps 30 bytes for each page.
class PagePool {
public:
    static constexpr std::size_t page_bytes = 3072;

    explicit PagePool(const Context& context) : claim_(context), store_(context) {}

    [[nodiscard]] std::uint32_t add();
    /// The bytes last until the next call.
    [[nodiscard]] std::uint8_t* open(std::uint32_t number, bool changes) {
        Page& page = pages_[number];
        if (page.bytes == nullptr) [[unlikely]] {
            load(number);
        }
        page.is_used = true;
        page.is_changed = page.is_changed || changes;
        return page.bytes;
    }

private:
    static constexpr std::uint32_t nowhere = UINT32_MAX;

    struct Page {
        std::uint8_t* bytes = nullptr;
        /// In the store, counted in pages.
        std::uint32_t place = nowhere;
        bool is_used = false;
        bool is_changed = false;
    };

    void load(std::uint32_t number);
    [[nodiscard]] std::size_t free_frame();

    Claim claim_;
    Store store_;
    std::vector<Page> pages_;
    /// The memory of pages, and which page each holds.
    std::vector<std::pair<Bytes, std::uint32_t>> frames_;
    std::size_t hand_ = 0;
};

/// Plain records in a pool. It is quick while the places that are used together lie together.
template <class T>
class PagedVector {
public:
    explicit PagedVector(PagePool& pool) : pool_(&pool) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }

    void push_back(const T& record) {
        if (size_ % page_records == 0) {
            pages_.push_back(pool_->add());
        }
        set(size_++, record);
    }
    void set(std::size_t at, const T& record) { std::memcpy(address_of(at, true), &record, sizeof(T)); }
    [[nodiscard]] T operator[](std::size_t at) const { return record_at(address_of(at, false)); }

    /// Visits the records before `end`, last first, until `visit` returns false. That must leave the pool alone.
    template <class Visit>
    void go_back(std::size_t end, const Visit& visit) const {
        while (end > 0) {
            const std::size_t first = (end - 1) / page_records * page_records;
            for (const std::uint8_t* const page = address_of(first, false); end > first;) {
                if (!visit(record_at(page + (--end - first) * sizeof(T)))) {
                    return;
                }
            }
        }
    }

    /// How many records `holds` is true of, if those come first. It is quickest where that is near `guess`.
    template <class Test>
    [[nodiscard]] std::size_t count_leading(std::size_t guess, const Test& holds) const {
        std::size_t low = std::min(guess, size_);
        std::size_t high = low;
        for (std::size_t step = 1; low > 0 && !holds((*this)[low - 1]); step *= 2) {
            high = low - 1;
            low -= std::min(step, low);
        }
        for (std::size_t step = 1; high < size_ && holds((*this)[high]); step *= 2) {
            low = high + 1;
            high = std::min(high + step, size_);
        }
        while (low < high) {
            const std::size_t middle = low + (high - low) / 2;
            holds((*this)[middle]) ? low = middle + 1 : high = middle;
        }
        return low;
    }

private:
    static_assert(std::is_trivially_copyable_v<T>);
    static constexpr std::size_t page_records = PagePool::page_bytes / sizeof(T);

    [[nodiscard]] static T record_at(const std::uint8_t* bytes) {
        T record;
        std::memcpy(&record, bytes, sizeof record);
        return record;
    }
    [[nodiscard]] std::uint8_t* address_of(std::size_t at, bool changes) const {
        return pool_->open(pages_[at / page_records], changes) + at % page_records * sizeof(T);
    }

    PagePool* pool_;
    std::vector<std::uint32_t> pages_;
    std::size_t size_ = 0;
};

}  // namespace muster
