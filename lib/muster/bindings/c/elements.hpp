#pragma once

// Types, lists and text, between their C and C++ forms.

#include <muster.h>
#include <muster/array/model.hpp>

namespace muster::bindings {

/// Throws unless it is valid. MUSTER_STRING has width 1.
[[nodiscard]] array::ElementType element_type(muster_type type);
[[nodiscard]] muster_type type_code(const array::ElementType& type);

[[nodiscard]] array::Coords coords(int axes, const std::int64_t* list, const char* what);
[[nodiscard]] array::Coords coords_or_zeros(int axes, const std::int64_t* list);

/// The bytes of `count` elements. Those of MUSTER_STRING include its NUL.
[[nodiscard]] ByteView elements_at(const void* values, muster_type type, std::size_t count);
/// Strings of `width` bytes, each without whatever follows its first NUL.
[[nodiscard]] std::vector<std::string> strings_in(ByteView elements, std::size_t width);
/// Pads each with NULs to `width`. Throws if one is longer than `longest`.
[[nodiscard]] Bytes padded(const std::vector<std::string>& texts, std::size_t width, std::size_t longest,
                           std::string_view name);

}  // namespace muster::bindings
