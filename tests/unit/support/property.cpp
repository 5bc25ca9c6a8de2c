#include <support/property.hpp>

#include <support/test.hpp>

#include <rapidcheck.h>

#include <cstdlib>
#include <sstream>

namespace muster::test {

std::int64_t pick::between(std::int64_t least, std::int64_t most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

bool pick::coin() { return between(0, 1) == 1; }

std::uint64_t pick::seed() {
    return static_cast<std::uint64_t>(
        *rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::int64_t>())));
}

void expect(bool condition, const char* what) {
    if (!condition) {
        RC_FAIL(std::string("expected: ") + what);
    }
}

void check_property(int cases, const std::function<void()>& property) {
    ::setenv("RC_PARAMS", "seed=1", 0);
    rc::detail::TestParams parameters = rc::detail::configuration().testParams;
    parameters.maxSuccess = cases;
    const rc::detail::TestResult result =
        rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata(), parameters);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    INFO(report.str());
    REQUIRE(result.is<rc::detail::SuccessResult>());
}

}  // namespace muster::test
