#pragma once

// What every C function does with its arguments and with exceptions.

#include <muster.h>
#include <muster/base/fail.hpp>
#include <muster/base/io/output_file.hpp>

#include <memory>
#include <span>

namespace muster::bindings {

/// The status of the exception being handled. Keeps its message.
MUSTER_INTERNAL muster_status report_exception() noexcept;

template <class Body>
muster_status guard(const Body& body) noexcept {
    try {
        body();
        return MUSTER_OK;
    } catch (...) {
        return report_exception();
    }
}

template <class T>
T& need(T* pointer, const char* what) {
    if (pointer == nullptr) {
        fail(Fault::usage, "the {} is null", what);
    }
    return *pointer;
}

template <class T>
std::span<T> need(T* first, std::size_t count, const char* what) {
    return count == 0 ? std::span<T>() : std::span<T>(&need(first, what), count);
}

inline std::string need_text(const char* text, const char* what) { return &need(text, what); }
inline std::string optional_text(const char* text) { return text == nullptr ? "" : text; }

template <class Options>
Options or_defaults(const Options* options) {
    return options == nullptr ? Options{} : *options;
}

inline Overwrite overwrite_of(int flag) { return flag == 0 ? Overwrite::no : Overwrite::yes; }

inline int level_of(int level) {
    constexpr int highest = 19;
    if (level < MUSTER_RAW || level > highest) {
        fail(Fault::usage, "level {} is not from 1 to {}", level, highest);
    }
    return level == MUSTER_RAW ? 0 : std::max(level, 1);
}

inline std::vector<std::string> need_paths(const char* const* paths, std::size_t count) {
    if (count == 0) {
        fail(Fault::usage, "a reader needs at least one path");
    }
    std::vector<std::string> all;
    for (const char* path : need(paths, count, "list of paths")) {
        all.push_back(need_text(path, "path"));
    }
    return all;
}

/// From options in which 0 stands for the default.
inline Context context_of(int threads, std::uint64_t memory) {
    if (threads < 0) {
        fail(Fault::usage, "there cannot be {} threads", threads);
    }
    return {.threads = static_cast<unsigned>(std::max(threads, 1)), .memory = memory == 0 ? Context().memory : memory};
}

template <class T>
const T& item(const std::vector<T>& all, std::size_t index, const char* what) {
    if (index >= all.size()) {
        fail(Fault::usage, "there are {} {}, and the index is not among them", all.size(), what);
    }
    return all[index];
}

/// Where a new handle goes. It is null until the open succeeds.
template <class Handle>
Handle*& cleared(Handle** place) {
    return need(place, "place for the handle") = nullptr;
}

/// Takes a handle from its owner, to close it.
template <class Handle>
std::unique_ptr<Handle> take(Handle** place, const char* what) {
    return std::unique_ptr<Handle>(&need(std::exchange(need(place, what), nullptr), what));
}

}  // namespace muster::bindings
