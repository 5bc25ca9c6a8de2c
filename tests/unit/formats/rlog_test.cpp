#include <support/property.hpp>
#include <support/test.hpp>
#include <trace/model.hpp>

#include <muster/formats/trace/mpe/rlog/file_builder.hpp>

#include <algorithm>
#include <map>
#include <random>

namespace muster::test {
namespace {

using trace::Kind;
using trace::Time;

constexpr int ranks = 3;

double seconds(Time time) { return static_cast<double>(time) / 1e9; }

// Random calls on a clock so coarse that many times are equal.
class RandomLog {
public:
    RandomLog(const std::string& path, bool has_true_levels, int calls)
        : output_(OutputFile::atomic(path, Overwrite::no)),
          builder_(context_, output_),
          random_(pick::seed()),
          has_true_levels_(has_true_levels) {
        for (rank_ = 0; rank_ < ranks; ++rank_) {
            now_ = 0;
            for (int call = 0; call < calls; ++call) {
                add_call(0);
            }
            end = std::max(end, now_);
        }
        for (Time time = 0; time < end; time += below(3)) {
            builder_.add_arrow(
                {below(ranks), below(ranks), below(2), 8, seconds(time), seconds(time + below(40) - 10)});
        }
        builder_.write();
        output_.commit();
    }

    Time end = 0;

private:
    int below(int limit) { return static_cast<int>(random_() % limit); }

    void add_call(int level) {
        const Time start = now_ += below(2);
        for (int child = level < 4 ? below(3) : 0; child > 0; --child) {
            add_call(level + 1);
        }
        now_ += below(2);
        builder_.add_event(rank_, below(4), has_true_levels_ ? level : below(2), seconds(start), seconds(now_));
    }

    Context context_;
    OutputFile output_;
    formats::rlog::FileBuilder builder_;
    std::mt19937_64 random_;
    bool has_true_levels_;
    trace::Rank rank_ = 0;
    Time now_ = 0;
};

Model within(Model events, const trace::Window& window) {
    std::erase_if(events, [&](const ModelEvent& event) {
        return event.time < window.first || event.time > window.last || !window.ranks.contains(event.location.rank);
    });
    return events;
}

// The enters of the states that are open just before the window, by rank.
std::map<trace::Rank, Model> open_before(const Model& events, const trace::Window& window) {
    std::map<trace::Rank, Model> stacks;
    for (const ModelEvent& event : within(events, {.last = window.first - 1, .ranks = window.ranks})) {
        if (event.kind == Kind::enter) {
            stacks[event.location.rank].push_back(event);
        } else if (event.kind == Kind::leave) {
            stacks[event.location.rank].pop_back();
        }
    }
    std::erase_if(stacks, [](const auto& stack) { return stack.second.empty(); });
    return stacks;
}

TEST_CASE("a window of an RLOG is that part of the whole, found without the states before it", "[rlog][property]") {
    check_property(40, [] {
        const Folder folder;
        const Time end = RandomLog(folder / "log", pick::coin(), pick::one_of<int>({1, 5, 200})).end;
        const Context context = any_context();
        const trace::Trace log = open_paths(context, {folder / "log"});
        expect(log.is_seekable(), "it is seekable");
        const Model all = events_of(log);
        for (int trial = 0; trial < 5; ++trial) {
            trace::Window window{.first = pick::between(-2, end + 2), .with_open_states = true};
            window.last = pick::coin() ? window.first + pick::between(0, 20) : trace::latest_time;
            window.ranks = pick::coin() ? trace::RankSet() : trace::RankSet::only(1);
            const Model part = events_of(context, *log.read(window), log.definitions());
            expect(within(part, window) == within(all, window), "it has the window's events, in the same order");
            expect(open_before(part, window) == open_before(all, window), "it has the states that are open");
            const auto is_early_leave = [&](const ModelEvent& e) {
                return e.kind == Kind::leave && e.time < window.first;
            };
            expect(std::ranges::none_of(part, is_early_leave), "it has no state that had ended");
        }
    });
}

}  // namespace
}  // namespace muster::test
