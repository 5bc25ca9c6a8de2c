#pragma once

#include <cfenv>

namespace muster::array {

/// While it lives, this thread rounds to nearest, keeps denormals and traps nothing. A simulation that calls the
/// library may have asked for the opposite, and gets back its settings and flags as they were.
class DefaultArithmetic {
public:
    DefaultArithmetic() {
        std::fegetenv(&callers_);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultArithmetic(const DefaultArithmetic&) = delete;
    DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
    ~DefaultArithmetic() { std::fesetenv(&callers_); }

private:
    std::fenv_t callers_{};
};

}  // namespace muster::array
