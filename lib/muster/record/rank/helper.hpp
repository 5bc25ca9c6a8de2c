#pragma once

#include <muster/record/orders.hpp>

namespace muster::record {

/// Prints one line on the program's standard error.
void say(const std::string& message);
/// The same, unless another rank that sees this one's folder has called it too.
void say_for_all(const std::string& message);

template <class T>
std::string_view bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// This rank's end of the socket to write-log. Once that has gone or stalled, every answer is no.
class Helper {
public:
    /// Start it before MPI, whose network drivers do not all allow a new process.
    Helper();
    Helper(const Helper&) = delete;
    Helper& operator=(const Helper&) = delete;
    ~Helper() { hang_up(); }

    /// Waits for the answer. `descriptor` gets one that comes with it.
    [[nodiscard]] bool order(Order order, std::string_view details = {}, int* descriptor = nullptr);
    void wake() const;
    /// The helper takes that for the rank's end.
    void hang_up();

private:
    [[nodiscard]] bool read_answer(int* descriptor);
    void give_up(const std::string& cause);

    int socket_ = -1;
    bool is_lost_ = false;
};

}  // namespace muster::record
