#include <support/folder.hpp>
#include <support/test.hpp>

#include <muster/base/memory/record_sorter.hpp>

#include <random>

namespace muster::test {
namespace {

TEST_CASE("claims leave room for each other, and give back what they held", "[memory]") {
    const Context context{.memory = 1024};
    Claim first(context);
    CHECK(!first.try_hold(513));
    CHECK(first.try_hold(512));
    {
        Claim second{Context(context)};
        CHECK(second.hold_some(100, 1, 9) == 2);
        CHECK(Claim(context).room() == 156);
        CHECK(first.try_hold(512));
        CHECK(Claim(Context{.memory = 1024}).room() == 512);
    }
    first.hold(24);
    CHECK(Claim(context).room() == 500);
    CHECK(context.high_water() == 712);
}

TEST_CASE("a table keeps what there is spare room for", "[memory]") {
    const Context context{.memory = 8U << 20U};
    Claim table(context);
    CHECK(table.keeps(100));
    CHECK(table.keeps(1'000'000));
    CHECK(table.held() >= 1'000'000);
    CHECK(!table.keeps(1'100'000));
    CHECK(table.keeps(1'000'000));
}

TEST_CASE("thousands of claims on a spent budget add up to little", "[memory]") {
    const Context context{.memory = 1U << 30U};
    Claim all(context);
    all.hold(context.memory);
    std::vector<Claim> claims;
    for (int i = 0; i < 10'000; ++i) {
        Claim& claim = claims.emplace_back(context);
        REQUIRE(claim.spare_room() > 0);
        claim.hold(claim.spare_room());
    }
    CHECK(context.high_water() < context.memory + (32U << 20U));
}

TEST_CASE("small reads of a spilled store see every write before them", "[memory]") {
    const Folder folder;
    Store store(Context{.memory = 1U << 17U, .tmpdir = folder.path()});
    std::mt19937 random(2);
    Bytes model;
    for (int i = 0; i < 3000; ++i) {
        Bytes bytes(1 + random() % (i % 50 == 0 ? 40'000 : 300));
        std::ranges::generate(bytes, std::ref(random));
        if (i % 3 == 0 && bytes.size() < model.size()) {
            const std::size_t at = random() % (model.size() - bytes.size());
            store.overwrite(at, bytes);
            std::ranges::copy(bytes, &model[at]);
        } else {
            store.append(bytes);
            model.append(bytes);
        }
        for (const std::size_t at : {random() % model.size(), model.size() - 1, model.size() / 8192 * 4096}) {
            const std::size_t size = std::min<std::size_t>(2000, model.size() - at);
            REQUIRE(store.read({.offset = at, .size = size}) == Bytes(ByteView(model).subspan(at, size)));
        }
    }
    CHECK(store.has_spilled());
}

TEST_CASE("a store gives back any bytes, from memory or from its file", "[memory]") {
    const Folder folder;
    const Context context{.memory = GENERATE(1U, 1U << 20U, 1U << 30U), .tmpdir = folder.path()};
    std::mt19937 random(1);
    Store store(context);
    Bytes model;
    while (model.size() < 400'000) {
        Bytes bytes(random() % 70'000);
        std::ranges::generate(bytes, std::ref(random));
        REQUIRE(store.append(bytes).offset == model.size());
        model.append(bytes);
        const std::size_t at = random() % (model.size() - bytes.size() / 2);
        store.overwrite(at, ByteView(bytes).first(bytes.size() / 2));
        std::ranges::copy(ByteView(bytes).first(bytes.size() / 2), &model[at]);
    }
    CHECK(store.read({.size = store.size()}) == model);
    CHECK(store.read({.offset = 131'000, .size = 200}) == Bytes(ByteView(model).subspan(131'000, 200)));
    CHECK(store.has_spilled() == (context.memory <= 1U << 20U));
    CHECK(context.high_water() <= context.memory);
}

TEST_CASE("records are sorted within the budget", "[memory]") {
    const Context context{.memory = GENERATE(1U << 18U, 1U << 30U)};
    std::vector<std::uint64_t> model(GENERATE(0, 1, 8193, 100'000));
    std::ranges::generate(model, std::mt19937(1));
    RecordSorter<std::uint64_t, std::greater<>> sorter(context);
    std::ranges::for_each(model, [&](std::uint64_t record) { sorter.add(record); });
    std::vector<std::uint64_t> sorted;
    while (const std::uint64_t* record = sorter.next()) {
        sorted.push_back(*record);
    }
    std::ranges::sort(model, std::greater());
    CHECK(sorted == model);
    CHECK(sorter.next() == nullptr);
    CHECK(context.high_water() <= context.memory);
}

TEST_CASE("records of any size, with padding or without, come back from many runs as they were", "[memory]") {
    struct Padded {
        std::int8_t low = -1;
        std::int64_t high = -1;
        bool flag = true;
        auto operator<=>(const Padded&) const = default;
    };
    std::mt19937_64 random(2);
    // Neighbours then differ in any number of bytes.
    const auto any = [&] { return static_cast<std::int64_t>(random()) >> random() % 64; };
    const auto check = [](const auto& make) {
        std::vector<decltype(make())> model(30'001);
        std::ranges::generate(model, make);
        RecordSorter<decltype(make())> sorter(Context{.memory = 1U << 18U});
        std::ranges::for_each(model, [&](const auto& record) { sorter.add(record); });
        decltype(model) sorted;
        while (const auto* record = sorter.next()) {
            sorted.push_back(*record);
        }
        std::sort(model.begin(), model.end());
        CHECK((sorted == model));
    };
    check([&] { return Padded{static_cast<std::int8_t>(any()), any(), random() % 2 == 0}; });
    check([&] { return std::array{static_cast<int>(any()), static_cast<int>(any()), static_cast<int>(any())}; });
}

}  // namespace
}  // namespace muster::test
