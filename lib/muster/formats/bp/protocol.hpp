#pragma once

// What muster and read-bp say to each other over a socket. Both are of one build, and read-bp links no code of the
// library, so all of it is in this header. Lists are slowest axis first.

#include <muster/array/element_type.hpp>

#include <sys/socket.h>

#include <cerrno>
#include <span>
#include <stdexcept>
#include <tuple>
#include <vector>

namespace muster::formats::bp::protocol {

using Numbers = std::vector<std::int64_t>;

enum class Question : std::uint8_t {
    survey,  ///< Answered by a `Survey`.
    blocks,  ///< By the `Blocks` of a variable at a step.
    locate,  ///< By the `Location` of one block.
    decode,  ///< By the bare elements of one block.
};

struct Request {
    Question question = Question::survey;
    std::string path;
    int version = 0;
    /// Bound the time and memory that an answer may take.
    std::uint64_t metadata_size = 0;
    std::uint64_t block_size = 0;

    std::string variable;
    std::int64_t step = 0;
    /// Among the variable's own steps.
    std::int64_t step_position = 0;
    /// If negative, the block is asked for by its box.
    std::int64_t block = -1;
    Numbers start;
    Numbers count;

    auto members() {
        return std::tie(question, path, version, metadata_size, block_size, variable, step, step_position, block, start,
                        count);
    }
};

struct Variable {
    std::string name;
    array::ElementType type;
    std::size_t axes = 0;
    bool local = false;
    Numbers steps;
    auto members() { return std::tie(name, type, axes, local, steps); }
};

struct Attribute {
    std::string name;
    array::ElementType type;
    bool is_list = false;
    std::vector<std::string> elements;
    auto members() { return std::tie(name, type, is_list, elements); }
};

struct Survey {
    std::int64_t steps = 0;
    std::vector<Variable> variables;
    std::vector<Attribute> attributes;
    /// Variables and attributes of types that muster lacks.
    std::vector<std::string> unreadable;
    auto members() { return std::tie(steps, variables, attributes, unreadable); }
};

struct Block {
    /// In BP3 and BP4, this is the number of the data file.
    std::int64_t writer = 0;
    Numbers start;
    Numbers count;
    bool is_value = false;
    /// The one value; or the writer's least and greatest, if it has plausible ones.
    std::string elements;
    auto members() { return std::tie(writer, start, count, is_value, elements); }
};

struct Blocks {
    /// Only for global arrays in BP5.
    Numbers shape;
    /// The file has the axes in the other order.
    bool reversed = false;
    std::vector<Block> blocks;
    auto members() { return std::tie(shape, reversed, blocks); }
};

struct Location {
    /// Empty unless the elements lie there as they do in memory.
    std::string file;
    std::uint64_t offset = 0;
    auto members() { return std::tie(file, offset); }
};

/// After any status but `done`, the message is a text, and read-bp ends.
enum class Status : std::uint64_t {
    done,
    failed,    ///< What the library said.
    past_end,  ///< The name of the file that is too short.
};

struct Header {
    Status status = Status::done;
    std::uint64_t size = 0;
};

template <class T>
void encode(std::string& out, T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
        out.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { value.members(); }) {
        std::apply([&](auto&... member) { (encode(out, member), ...); }, value.members());
    } else {
        std::size_t count = value.size();
        encode(out, count);
        for (auto& item : value) {
            encode(out, item);
        }
    }
}

template <class T>
void decode(std::string_view& in, T& value) {
    const auto need = [&](std::size_t size) {
        if (size > in.size()) {
            throw std::length_error("a message to or from read-bp is cut short");
        }
    };
    if constexpr (std::is_trivially_copyable_v<T>) {
        need(sizeof value);
        in.copy(reinterpret_cast<char*>(&value), sizeof value);
        in.remove_prefix(sizeof value);
    } else if constexpr (requires { value.members(); }) {
        std::apply([&](auto&... member) { (decode(in, member), ...); }, value.members());
    } else {
        std::size_t count = 0;
        decode(in, count);
        need(count);
        value.resize(count);
        for (auto& item : value) {
            decode(in, item);
        }
    }
}

template <class T>
[[nodiscard]] std::string encoded(T value) {
    std::string out;
    encode(out, value);
    return out;
}

template <class T>
[[nodiscard]] T decoded(std::string_view in) {
    T value;
    decode(in, value);
    return value;
}

/// These are false if the other side has gone.
inline bool send(int socket, Status status, std::string_view message) {
    const std::string header = encoded(Header{status, message.size()});
    for (std::string_view rest : {std::string_view(header), message}) {
        while (!rest.empty()) {
            const ssize_t count = ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
            if (count < 0 && errno != EINTR) {
                return false;
            }
            rest.remove_prefix(count < 0 ? 0 : count);
        }
    }
    return true;
}

inline bool receive(int socket, void* into, std::size_t size) {
    for (std::span rest(static_cast<char*>(into), size); !rest.empty();) {
        const ssize_t count = ::recv(socket, rest.data(), rest.size(), MSG_WAITALL);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        rest = rest.subspan(count < 0 ? 0 : count);
    }
    return true;
}

}  // namespace muster::formats::bp::protocol
