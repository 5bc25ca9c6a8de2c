#include <muster/base/threads/parallel.hpp>

#include <muster/base/threads/scheduler.hpp>

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>

namespace muster {
namespace {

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
        scheduler::run_stages(threads, in_flight,
                              {.begin = [this] { return begin(); },
                               .work = [](void* item) { work(*static_cast<Item*>(item)); },
                               .commit = [this](void* item) { commit(*static_cast<Item*>(item)); }});
        if (first_error_) {
            std::rethrow_exception(first_error_);
        }
    }

private:
    std::shared_ptr<Item> begin() {
        auto item = std::make_shared<Item>();
        if (!stopping_) {
            item->error = error_of([&] { item->task = (*next_)(); });
        }
        if (item->error) {
            stopping_ = true;
        } else if (!item->task) {
            return nullptr;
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
    static const unsigned cpus = scheduler::usable_cpus();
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
    scheduler::run_loop(threads, count, guarded);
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
