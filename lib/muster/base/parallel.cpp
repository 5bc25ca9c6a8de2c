#include <muster/base/parallel.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <sched.h>

#include <atomic>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

// No exception may pass through oneTBB: it would cancel nested loops, which then return with their work undone.

namespace muster {
namespace {

// Asking oneTBB would start it, which costs a small query a third of its time.
unsigned usable_cpus() {
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0) {
        return static_cast<unsigned>(CPU_COUNT(&mask));
    }
    return std::max(1U, std::thread::hardware_concurrency());
}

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

struct Item {
    Task task;
    Commit commit;
    std::exception_ptr error;
};

template <class Body>
std::exception_ptr error_of(const Body& body) noexcept {
    try {
        body();
        return nullptr;
    } catch (...) {
        return std::current_exception();
    }
}

void run_in_turn(const std::function<Task()>& next) {
    while (const Task task = next()) {
        if (const Commit commit = task()) {
            commit();
        }
    }
}

class Pipeline {
public:
    explicit Pipeline(const std::function<Task()>& next) : next_(&next) {}

    void run(unsigned threads, std::size_t in_flight) {
        using Token = std::shared_ptr<Item>;
        using tbb::filter_mode;
        const auto stages =
            tbb::make_filter<void, Token>(filter_mode::serial_in_order,
                                          [this](tbb::flow_control& flow) { return begin(flow); }) &
            tbb::make_filter<Token, Token>(filter_mode::parallel,
                                           [](Token item) {
                                               work(*item);
                                               return item;
                                           }) &
            tbb::make_filter<Token, void>(filter_mode::serial_in_order, [this](const Token& item) { commit(*item); });
        arena(threads).execute([&] { tbb::parallel_pipeline(in_flight, stages); });
        if (first_error_) {
            std::rethrow_exception(first_error_);
        }
    }

private:
    std::shared_ptr<Item> begin(tbb::flow_control& flow) {
        auto item = std::make_shared<Item>();
        if (!stopping_) {
            item->error = error_of([&] { item->task = (*next_)(); });
        }
        if (item->error) {
            stopping_ = true;
        } else if (!item->task) {
            flow.stop();
        }
        return item;
    }

    static void work(Item& item) {
        if (item.task) {
            item.error = error_of([&] { item.commit = item.task(); });
            item.task = nullptr;
        }
    }

    void commit(Item& item) {
        if (first_error_) {
            return;
        }
        first_error_ = item.commit ? error_of(item.commit) : item.error;
        item.commit = nullptr;
        if (first_error_) {
            stopping_ = true;
        }
    }

    const std::function<Task()>* next_;
    std::atomic<bool> stopping_ = false;
    std::exception_ptr first_error_;
};

}  // namespace

unsigned thread_count(const Context& context) {
    static const unsigned cpus = usable_cpus();
    return context.threads == 0 ? cpus : context.threads;
}

void parallel_for(const Context& context, std::size_t count, const std::function<void(std::size_t)>& body) {
    const unsigned threads = thread_count(context);
    if (threads == 1 || count < 2) {
        for (std::size_t index = 0; index < count; ++index) {
            body(index);
        }
        return;
    }
    std::atomic<std::size_t> lowest_failure = count;
    std::exception_ptr error;
    std::mutex error_mutex;
    const auto guarded = [&](std::size_t index) {
        if (index > lowest_failure) {
            return;
        }
        if (const std::exception_ptr thrown = error_of([&] { body(index); })) {
            const std::scoped_lock lock(error_mutex);
            if (index < lowest_failure) {
                lowest_failure = index;
                error = thrown;
            }
        }
    };
    // Isolated, so that a caller who waits here never starts a task of an outer loop on top of its own.
    arena(threads).execute(
        [&] { tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, guarded); }); });
    if (error) {
        std::rethrow_exception(error);
    }
}

void run_pipeline(const Context& context, std::size_t in_flight, const std::function<Task()>& next) {
    const unsigned threads = thread_count(context);
    if (threads == 1 || in_flight < 2) {
        run_in_turn(next);
    } else {
        Pipeline(next).run(threads, in_flight);
    }
}

}  // namespace muster
