// For ThreadSanitizer, which cannot see how oneTBB orders its threads.

#include <muster/base/threads/scheduler.hpp>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace muster::scheduler {
namespace {

void on_threads(std::size_t threads, const std::function<void()>& run) {
    std::vector<std::jthread> others;
    while (others.size() + 1 < threads) {
        others.emplace_back(run);
    }
    run();
}

}  // namespace

void run_loop(unsigned threads, std::size_t count, const std::function<void(std::size_t)>& body) {
    std::atomic<std::size_t> next = 0;
    on_threads(std::min<std::size_t>(threads, count), [&] {
        for (std::size_t index = next++; index < count; index = next++) {
            body(index);
        }
    });
}

void run_stages(unsigned threads, std::size_t in_flight, const Stages& stages) {
    std::mutex beginning;
    std::size_t begun = 0;
    bool has_ended = false;
    std::mutex committing;
    std::size_t committed = 0;
    std::condition_variable turn;
    on_threads(std::min<std::size_t>(threads, in_flight), [&] {
        while (true) {
            std::unique_lock first(beginning);
            const std::shared_ptr<void> item = has_ended ? nullptr : stages.begin();
            if (!item) {
                has_ended = true;
                return;
            }
            const std::size_t number = begun++;
            first.unlock();
            stages.work(item.get());
            std::unique_lock last(committing);
            turn.wait(last, [&] { return committed == number; });
            stages.commit(item.get());
            ++committed;
            turn.notify_all();
        }
    });
}

}  // namespace muster::scheduler
