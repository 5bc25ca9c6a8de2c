#include <support/test.hpp>

#include <muster/trace/matching/message_matcher.hpp>

#include <deque>
#include <map>
#include <random>

namespace muster::test {
namespace {

TEST_CASE("ends pair first with first, as in a queue for each key", "[trace][matching]") {
    using trace::Kind;
    const auto keys = GENERATE(1U, 7U, 300U, 20'000U);
    std::minstd_rand random(keys);
    const auto key_of = [](std::uint64_t number) {
        return trace::MessageKey{.sender = static_cast<trace::Rank>(number % 5), .receiver = 1, .sequence = number / 5};
    };
    trace::MessageMatcher<int> matcher;
    std::map<std::pair<std::uint64_t, Kind>, std::deque<int>> expected;
    for (int end = 0; end < 10'000; ++end) {
        const std::uint64_t number = random() % keys;
        const bool sends = random() % 2 == 0;
        std::deque<int>& partners = expected[{number, sends ? Kind::recv : Kind::send}];
        const Kind kind = sends ? Kind::send : Kind::recv;
        REQUIRE(matcher.match(key_of(number), kind, end).value_or(-1) == (partners.empty() ? -1 : partners.front()));
        partners.empty() ? expected[{number, kind}].push_back(end) : partners.pop_front();
    }
    std::erase_if(expected, [](const auto& entry) { return entry.second.empty(); });
    decltype(expected) waiting;
    for (const Kind kind : {Kind::send, Kind::recv}) {
        matcher.for_each_waiting(kind, [&](const trace::MessageKey& key, int end) {
            waiting[{key.sequence * 5 + static_cast<std::uint64_t>(key.sender), kind}].push_back(end);
        });
    }
    CHECK(waiting == expected);
}

}  // namespace
}  // namespace muster::test
