#include "stream.hpp"

#include <cerrno>
#include <condition_variable>
#include <optional>
#include <thread>

namespace muster::python {
namespace {

class Stream {
public:
    explicit Stream(Table own) : table(std::move(own)) {}
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream() {
        change([this] { is_abandoned_ = true; });
    }

    // Nothing at the end, and after a failure.
    std::optional<Batch> next() {
        if (!producer_.joinable()) {
            producer_ = std::jthread([this] { produce(); });
        }
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return ready_ || has_ended_; });
        changed_.notify_all();
        return std::exchange(ready_, std::nullopt);
    }

    Table table;
    /// Once the rows have ended: empty, or why.
    std::string failure;

private:
    struct Abandoned : std::exception {};

    void change(const std::function<void()>& how) {
        const std::scoped_lock lock(mutex_);
        how();
        changed_.notify_all();
    }

    void produce() {
        std::string cause;
        try {
            table.produce([this](Batch batch) {
                std::unique_lock lock(mutex_);
                changed_.wait(lock, [this] { return !ready_ || is_abandoned_; });
                if (is_abandoned_) {
                    throw Abandoned();
                }
                ready_ = std::move(batch);
                changed_.notify_all();
            });
        } catch (const std::exception& error) {
            cause = error.what();
        }
        change([&] {
            failure = cause;
            has_ended_ = true;
        });
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    std::optional<Batch> ready_;
    bool has_ended_ = false;
    bool is_abandoned_ = false;
    // Last, so that it is joined first.
    std::jthread producer_;
};

Stream& stream_in(ArrowArrayStream* own) { return *static_cast<Stream*>(own->private_data); }

int get_next(ArrowArrayStream* own, ArrowArray* out) {
    Stream& stream = stream_in(own);
    try {
        std::optional<Batch> batch = stream.next();
        *out = batch ? exported(stream.table.fields, std::move(*batch)) : ArrowArray();
        return batch || stream.failure.empty() ? 0 : EIO;
    } catch (const std::exception&) {
        return ENOMEM;
    }
}

}  // namespace

ArrowArrayStream stream_of(Table table) {
    return {.get_schema =
                [](ArrowArrayStream* own, ArrowSchema* out) {
                    *out = exported(stream_in(own).table.fields);
                    return 0;
                },
            .get_next = get_next,
            .get_last_error = [](ArrowArrayStream* own) { return stream_in(own).failure.c_str(); },
            .release =
                [](ArrowArrayStream* own) {
                    delete &stream_in(own);
                    own->release = nullptr;
                },
            .private_data = new Stream(std::move(table))};
}

}  // namespace muster::python

// A capsule's destructor cannot be written in Python, which may be ending when it runs.
extern "C" {

/// Python's PyCapsule_GetPointer, which the package puts here.
MUSTER_API void* (*muster_python_capsule_pointer)(void*, const char*) = nullptr;

MUSTER_API void muster_python_destroy_capsule(void* capsule) {
    const std::unique_ptr<muster::python::ArrowArrayStream> stream(
        static_cast<muster::python::ArrowArrayStream*>(muster_python_capsule_pointer(capsule, "arrow_array_stream")));
    if (stream->release != nullptr) {
        stream->release(stream.get());
    }
}
}
