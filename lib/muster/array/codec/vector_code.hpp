#pragma once

#include <cstdint>

namespace muster::array {

/// Which build of a loop to run. `portable` runs on every processor.
enum class VectorCode : std::uint8_t { portable, avx2 };

#if defined(__x86_64__)
#define MUSTER_AVX2 [[gnu::target("avx2")]]
inline VectorCode best_vector_code() {
    return __builtin_cpu_supports("avx2") ? VectorCode::avx2 : VectorCode::portable;
}
#else
#define MUSTER_AVX2
inline VectorCode best_vector_code() { return VectorCode::portable; }
#endif

template <auto loop, class... Args>
MUSTER_AVX2 [[gnu::flatten]] auto run_with_avx2(Args... args) {
    return loop(args...);
}

/// Calls `loop`, or for AVX2 `wide_loop`, compiled for `code`.
template <auto loop, auto wide_loop = loop, class... Args>
auto run_as(VectorCode code, Args... args) {
    return code == VectorCode::avx2 ? run_with_avx2<wide_loop>(args...) : loop(args...);
}

}  // namespace muster::array
