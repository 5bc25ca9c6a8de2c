#include <muster/base/threads/scheduler.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <map>
#include <mutex>

namespace muster::scheduler {
namespace {

class Arenas {
public:
    tbb::task_arena& of(unsigned threads) {
        const std::scoped_lock lock(mutex_);
        if (threads > allowed_) {
            allowed_ = threads;
            oversubscription_ =
                std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
        }
        return arenas_.try_emplace(threads, static_cast<int>(threads)).first->second;
    }

private:
    std::mutex mutex_;
    unsigned allowed_ = usable_cpus();
    std::unique_ptr<tbb::global_control> oversubscription_;
    std::map<unsigned, tbb::task_arena> arenas_;
};

tbb::task_arena& arena(unsigned threads) {
    static Arenas arenas;
    return arenas.of(threads);
}

}  // namespace

void run_loop(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& body) {
    // Isolated, so that a caller who waits here never starts a task of an outer loop on top of its own.
    arena(threads).execute(
        [&] { tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, body); }); });
}

void run_stages(unsigned threads, std::size_t in_flight, const Stages& stages) {
    using Token = std::shared_ptr<void>;
    using tbb::filter_mode;
    const auto begin = [&](tbb::flow_control& flow) {
        Token item = stages.begin();
        if (!item) {
            flow.stop();
        }
        return item;
    };
    const auto work = [&](Token item) {
        stages.work(item.get());
        return item;
    };
    const auto filters = tbb::make_filter<void, Token>(filter_mode::serial_in_order, begin) &
                         tbb::make_filter<Token, Token>(filter_mode::parallel, work) &
                         tbb::make_filter<Token, void>(filter_mode::serial_in_order,
                                                       [&](const Token& item) { stages.commit(item.get()); });
    arena(threads).execute([&] { tbb::parallel_pipeline(in_flight, filters); });
}

}  // namespace muster::scheduler
