#pragma once

// What all of the API has in common: errors, the context, bytes, and files.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

/// Exports a name of the public API. All that has neither mark is hidden.
#define MUSTER_API __attribute__((visibility("default")))
/// Exports a name that only muster's own programs and modules use. It changes without notice.
#define MUSTER_INTERNAL MUSTER_API

namespace muster {

/// The release of the library that is loaded, as "MAJOR.MINOR.PATCH".
[[nodiscard]] MUSTER_API std::string_view version();

/// Why an operation failed, for callers that treat causes differently.
enum class Fault : std::uint8_t {
    usage,         ///< An argument or option makes no sense, or does not fit the data.
    io,            ///< The operating system refused.
    closed_pipe,   ///< Whoever read our output has gone.
    wrong_format,  ///< Not a file of the expected format.
    too_new,       ///< Written by a later release.
    truncated,     ///< Cut short, or never finished.
    damaged,       ///< Fails a checksum or breaks its format's rules.
    conflict,      ///< The inputs contradict each other, or some are missing.
    limit,         ///< Past a stated limit, or more than the output format can hold.
};

/// The one exception that the library throws. `what()` names the file, the place and the cause.
class MUSTER_API Error : public std::runtime_error {
public:
    Error(Fault fault, const std::string& message, std::string hint = {});

    [[nodiscard]] Fault fault() const noexcept { return fault_; }
    /// A next step for the user; may be empty.
    [[nodiscard]] const std::string& hint() const noexcept { return hint_; }
    /// Whether salvaging can get past this error by giving up part of the input.
    [[nodiscard]] bool is_loss() const noexcept { return fault_ == Fault::truncated || fault_ == Fault::damaged; }

private:
    Fault fault_;
    std::string hint_;
};

class Ledger;
[[nodiscard]] MUSTER_API std::shared_ptr<Ledger> new_ledger();

/// What an operation may use, and how it talks to its caller. What is opened with it keeps a copy.
/// The callbacks are optional, and are called one at a time, from any thread.
struct MUSTER_API Context {
    /// 0 stands for every CPU that the process may use.
    unsigned threads = 0;
    /// The budget in bytes, which all that is done with this context or a copy of it shares.
    std::uint64_t memory = std::uint64_t{1} << 30U;
    /// Where to spool and spill. Empty stands for $TMPDIR, or /tmp.
    std::string tmpdir;
    /// The zstd level of native output; 0 stores it raw.
    int level = 1;
    /// Use what is whole in a damaged input, and report the rest to `on_loss`, rather than throw.
    bool salvage = false;
    /// Leave out what the output format cannot hold, and report it to `on_note`, rather than throw.
    bool lossy = false;

    /// Something that the user should know, though the result is right.
    std::function<void(const std::string&)> on_note;
    /// Part of an input is missing from the result.
    std::function<void(const std::string&)> on_loss;
    /// Beside a note: the result lacks something that the inputs have, as was asked for or as its format demands.
    std::function<void()> on_omission;
    /// How far the main pass has got, in any unit. `total` is 0 when unknown.
    std::function<void(std::uint64_t done, std::uint64_t total)> on_progress;

    /// What has been drawn from `memory`.
    std::shared_ptr<Ledger> ledger = new_ledger();

    /// The most bytes of `memory` that have been in use at one time.
    [[nodiscard]] std::uint64_t high_water() const;

    void note(const std::string& message) const;
    /// A note, and an omission.
    void omit(const std::string& message) const;
    void loss(const std::string& message) const;
    void progress(std::uint64_t done, std::uint64_t total) const;

    /// Throws `error` unless it is a loss that we were asked to salvage around; then reports it, with what was `kept`.
    void salvage_or_throw(const Error& error, const std::string& kept) const;
};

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

/// The last stage of a pipeline's item: one at a time, in the order of the items. May be empty.
using Commit = std::function<void()>;

using Seconds = std::chrono::duration<double>;

constexpr Seconds forever{std::numeric_limits<double>::infinity()};

/// How long to wait for a running job. By default: while a writer is known to live, and else for ten minutes.
struct Timeout {
    Timeout() = default;
    /// So long, whatever the writers do.
    template <class Rep, class Period>
    Timeout(std::chrono::duration<Rep, Period> limit) : span(limit), spares_the_living(false) {}

    Seconds span = std::chrono::minutes(10);
    /// The span counts only while nothing shows that a writer lives.
    bool spares_the_living = true;
};

class InputFile;
using InputPointer = std::shared_ptr<InputFile>;

/// A file to read, or the main file of an input that has several.
struct Input {
    InputPointer file;
    /// Found in a directory rather than named, so it may be no input at all.
    bool from_directory = false;
    /// Among all the inputs of the command.
    std::size_t position = 0;
    /// It was named in a shell's order (r1, r10, r2), and has moved to its place by number.
    bool is_reordered = false;
};

/// The inputs that `paths` stand for on a command line: files, directories, "@list", and "-" for standard input.
/// Throws if one is not there, or if writing to `output` would harm one.
[[nodiscard]] MUSTER_API std::vector<Input> list_inputs(const Context& context, std::span<const std::string> paths,
                                                        const std::string& output = {});

enum class Overwrite : bool { no, yes };

/// A file to write. It appears whole or not at all.
struct Destination {
    /// "-" is standard output.
    std::string path;
    /// As `muster formats` lists them. Empty: the one that the extension names.
    std::string format;
    Overwrite overwrite = Overwrite::no;
};

}  // namespace muster
