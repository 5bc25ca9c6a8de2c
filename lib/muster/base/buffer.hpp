#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace muster {

/// A vector of plain values that does not initialise what it grows by, since bulk data is about to overwrite it.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    using value_type = T;

    Buffer() = default;
    explicit Buffer(std::size_t size) { resize(size); }
    explicit Buffer(std::span<const T> values) { append(values); }
    Buffer(const Buffer& other) { append(other); }
    Buffer(Buffer&& other) noexcept { swap(other); }
    Buffer& operator=(Buffer other) noexcept {
        swap(other);
        return *this;
    }
    ~Buffer() {
        if (data_ != nullptr) {
            std::allocator<T>().deallocate(data_, capacity_);
        }
    }

    [[nodiscard]] T* data() { return data_; }
    [[nodiscard]] const T* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t capacity() const { return capacity_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] T* begin() { return data_; }
    [[nodiscard]] T* end() { return data_ + size_; }
    [[nodiscard]] const T* begin() const { return data_; }
    [[nodiscard]] const T* end() const { return data_ + size_; }
    [[nodiscard]] T& back() { return data_[size_ - 1]; }
    [[nodiscard]] const T& back() const { return data_[size_ - 1]; }
    T& operator[](std::size_t index) { return data_[index]; }
    const T& operator[](std::size_t index) const { return data_[index]; }

    void clear() { size_ = 0; }
    void reserve(std::size_t capacity) {
        if (capacity > capacity_) [[unlikely]] {
            reallocate(capacity);
        }
    }
    void resize(std::size_t size) {
        reserve(size);
        size_ = size;
    }
    /// Grows by `count` values and returns the first of them.
    T* extend(std::size_t count) {
        resize(size_ + count);
        return end() - count;
    }
    void push_back(T value) { *extend(1) = value; }
    /// `values` must not lie in this buffer.
    void append(std::span<const T> values) {
        if (!values.empty()) {
            std::memcpy(extend(values.size()), values.data(), values.size_bytes());
        }
    }
    void swap(Buffer& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

    friend bool operator==(const Buffer& a, const Buffer& b) {
        return std::equal(a.begin(), a.end(), b.begin(), b.end());
    }

private:
    [[gnu::noinline]] void reallocate(std::size_t needed) {
        Buffer larger;
        larger.capacity_ = std::max(needed, 2 * capacity_);
        larger.data_ = std::allocator<T>().allocate(larger.capacity_);
        larger.size_ = size_;
        std::copy_n(data_, size_, larger.data_);
        swap(larger);
    }

    T* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

using Bytes = Buffer<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;
using ByteSpan = std::span<std::uint8_t>;

}  // namespace muster
