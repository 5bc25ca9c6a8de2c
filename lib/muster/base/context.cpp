#include <muster/base.hpp>

#include <mutex>

namespace muster {
namespace {

template <class Callback, class... Args>
void call_alone(const Callback& callback, std::mutex& mutex, const Args&... args) {
    if (callback) {
        const std::scoped_lock lock(mutex);
        callback(args...);
    }
}

std::mutex callback_mutex;

}  // namespace

void Context::note(const std::string& message) const { call_alone(on_note, callback_mutex, message); }

void Context::omit(const std::string& message) const {
    // No other thread's note comes between the two.
    const std::scoped_lock lock(callback_mutex);
    if (on_note) {
        on_note(message);
    }
    if (on_omission) {
        on_omission();
    }
}

void Context::loss(const std::string& message) const { call_alone(on_loss, callback_mutex, message); }

void Context::progress(std::uint64_t done, std::uint64_t total) const {
    call_alone(on_progress, callback_mutex, done, total);
}

void Context::salvage_or_throw(const Error& error, const std::string& kept) const {
    if (!salvage || !error.is_loss()) {
        throw Error(error);
    }
    loss(std::string(error.what()) + "; " + kept);
}

}  // namespace muster
