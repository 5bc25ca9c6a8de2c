#include <support/property.hpp>
#include <support/test.hpp>
#include <trace/model.hpp>

#include <muster/formats/trace/definition_parts.hpp>
#include <muster/operations/trace_comparison.hpp>
#include <muster/trace/attributes.hpp>

namespace muster::test {
namespace {

using operations::lacking_from;

TEST_CASE("a trace lacks exactly the events that were taken out of it", "[trace][property]") {
    check_property(40, [] {
        const ModelShape shape = any_shape();
        const Model model = make_model(shape, pick::seed());
        if (model.empty()) {
            return;
        }
        Model fewer = model;
        const auto gone = fewer.begin() + static_cast<std::ptrdiff_t>(pick::seed() % model.size());
        const std::string expected = "events of rank " + std::to_string(gone->location.rank);
        fewer.erase(gone);

        const Folder folder;
        const Context context = any_context();
        const trace::Trace all = open_paths(context, write_logs(folder, model, shape.ranks, 7, "all"));
        const trace::Trace some = open_paths(context, write_logs(folder, fewer, shape.ranks, 4096, "some"));
        expect(lacking_from(all, all).empty() && lacking_from(some, all).empty(), "the whole has its parts");
        expect(lacking_from(all, some) == expected, "the part lacks the event");
    });
}

TEST_CASE("definitions lack what they do not have as it was", "[trace]") {
    const trace::Definitions full{
        .names = {{}, {.text = "solve", .colour = "red", .category = "phase", .layout = "step=%d"}, {.text = "idle"}},
        .communicators = {{}, {.key = "row", .name = "Row", .members = trace::RankList::world(2)}},
        .locations = {{.location = {0, 0}, .name = "main", .host = "n1"}, {.location = {1, 0}}},
        .corrections = {{.least = 1, .most = 2}},
        .job_size = 4,
        .attributes = Bytes(trace::Attributes().add("seed", std::int64_t{7}).bytes())};
    const auto lacking = [&](const std::function<void(trace::Definitions&)>& change) {
        trace::Definitions later = full;
        change(later);
        return formats::lacking_parts(full, later).text();
    };
    CHECK(lacking([](auto& later) { std::swap(later.names[1], later.names[2]); }).empty());
    CHECK(lacking([](auto& later) { later.names[2].colour = "blue"; }).empty());
    CHECK(lacking([](auto& later) { later.names[1].colour = "blue"; }) == "colours");
    CHECK(lacking([](auto& later) { later.names[1].category = ""; }) == "categories");
    CHECK(lacking([](auto& later) { later.locations[0].host = "n2"; }) == "hosts");
    CHECK(lacking([](auto& later) { later = {}; }) == formats::DefinitionParts::all().text());
    CHECK(formats::lacking_parts({}, full).empty());
}

}  // namespace
}  // namespace muster::test
