#pragma once

// The three structs of Arrow's C data and stream interfaces. Their layout is fixed, and needs no library.

#include <cstdint>

namespace muster::python {

struct ArrowSchema {
    static constexpr std::int64_t is_nullable = 2;

    const char* format = nullptr;
    const char* name = nullptr;
    const char* metadata = nullptr;
    std::int64_t flags = 0;
    std::int64_t n_children = 0;
    ArrowSchema** children = nullptr;
    ArrowSchema* dictionary = nullptr;
    void (*release)(ArrowSchema*) = nullptr;
    void* private_data = nullptr;
};

struct ArrowArray {
    std::int64_t length = 0;
    std::int64_t null_count = 0;
    std::int64_t offset = 0;
    std::int64_t n_buffers = 0;
    std::int64_t n_children = 0;
    const void** buffers = nullptr;
    ArrowArray** children = nullptr;
    ArrowArray* dictionary = nullptr;
    void (*release)(ArrowArray*) = nullptr;
    void* private_data = nullptr;
};

struct ArrowArrayStream {
    int (*get_schema)(ArrowArrayStream*, ArrowSchema*) = nullptr;
    int (*get_next)(ArrowArrayStream*, ArrowArray*) = nullptr;
    const char* (*get_last_error)(ArrowArrayStream*) = nullptr;
    void (*release)(ArrowArrayStream*) = nullptr;
    void* private_data = nullptr;
};

}  // namespace muster::python
