#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace muster::test {

/// Random choices inside a property. RapidCheck makes them, and shrinks them when the property fails.
namespace pick {

/// Both ends included.
[[nodiscard]] std::int64_t between(std::int64_t least, std::int64_t most);
[[nodiscard]] bool coin();
/// For a generator of bulk data, whose values are not worth shrinking one by one.
[[nodiscard]] std::uint64_t seed();

template <class T>
[[nodiscard]] T one_of(const std::vector<T>& choices) {
    return choices[static_cast<std::size_t>(between(0, static_cast<std::int64_t>(choices.size()) - 1))];
}

}  // namespace pick

/// Fails the current case of a property.
void expect(bool condition, const char* what);

/// Runs `property` on `cases` random cases from a fixed seed (RC_PARAMS=seed=N sets another), and fails the test with
/// the smallest one that throws.
void check_property(int cases, const std::function<void()>& property);

}  // namespace muster::test
