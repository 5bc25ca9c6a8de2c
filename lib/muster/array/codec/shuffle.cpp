#include <muster/array/codec/shuffle.hpp>

#include <muster/array/codec/vector_code.hpp>

#include <array>

namespace muster::array {
namespace {

// Through a block of known size, which lets the compiler use vector code.
template <std::size_t size>
void shuffle_fixed(const std::uint8_t* elements, std::uint8_t* planes, std::size_t count) {
    constexpr std::size_t block_length = 1024;
    std::array<std::array<std::uint8_t, block_length>, size> block;
    for (std::size_t first = 0; first < count; first += block_length) {
        const std::size_t length = std::min(block_length, count - first);
        const std::uint8_t* from = elements + first * size;
        for (std::size_t i = 0; i < length; ++i) {
            for (std::size_t plane = 0; plane < size; ++plane) {
                block[plane][i] = from[i * size + plane];
            }
        }
        for (std::size_t plane = 0; plane < size; ++plane) {
            std::memcpy(planes + plane * count + first, block[plane].data(), length);
        }
    }
}

template <class Size>
void unshuffle_as(const std::uint8_t* __restrict planes, std::uint8_t* __restrict elements, std::size_t count,
                  Size size) {
    for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t plane = 0; plane < size; ++plane) {
            elements[i * size + plane] = planes[plane * count + i];
        }
    }
}

}  // namespace

ByteView shuffle(ByteView elements, std::size_t element_size, Bytes& storage) {
    if (element_size == 1) {
        return elements;
    }
    storage.clear();
    storage.resize(elements.size());
    const std::size_t count = elements.size() / element_size;
    const VectorCode code = best_vector_code();
    if (element_size == 2) {
        run_as<shuffle_fixed<2>>(code, elements.data(), storage.data(), count);
    } else if (element_size == 4) {
        run_as<shuffle_fixed<4>>(code, elements.data(), storage.data(), count);
    } else if (element_size == 8) {
        run_as<shuffle_fixed<8>>(code, elements.data(), storage.data(), count);
    } else {
        // Shuffling is a transposition, so it is its own inverse with the two lengths exchanged.
        unshuffle_as(elements.data(), storage.data(), element_size, count);
    }
    return storage;
}

void unshuffle(ByteView planes, std::size_t element_size, ByteSpan elements) {
    const std::size_t count = planes.size() / element_size;
    if (element_size == 2) {
        unshuffle_as(planes.data(), elements.data(), count, std::integral_constant<std::size_t, 2>());
    } else if (element_size == 4) {
        unshuffle_as(planes.data(), elements.data(), count, std::integral_constant<std::size_t, 4>());
    } else if (element_size == 8) {
        unshuffle_as(planes.data(), elements.data(), count, std::integral_constant<std::size_t, 8>());
    } else {
        unshuffle_as(planes.data(), elements.data(), count, element_size);
    }
    std::ranges::copy(planes.subspan(count * element_size), elements.data() + count * element_size);
}

}  // namespace muster::array
