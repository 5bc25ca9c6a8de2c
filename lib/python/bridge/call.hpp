#pragma once

// Python calls one function, with a verb, an object and words, and gets words back. A word is bytes after their count.
// muster/_bridge.py is the other side.

#include <muster/array/variable.hpp>

#include <map>
#include <mutex>

namespace muster::python {

using Options = std::vector<std::pair<std::string, std::string>>;

class Question {
public:
    explicit Question(std::string_view words) : rest_(words) {}

    [[nodiscard]] std::string text();
    [[nodiscard]] array::Coords numbers();
    [[nodiscard]] std::int64_t number() { return numbers().at(0); }
    /// Each comes after its count.
    [[nodiscard]] std::vector<std::string> texts();
    [[nodiscard]] Options options();
    [[nodiscard]] std::vector<array::Attribute> attributes();
    [[nodiscard]] array::ElementType type();

    /// The memory of a NumPy array, if the verb takes one.
    ByteSpan buffer;

private:
    std::string_view rest_;
};

struct Answer {
    void add(std::string_view text);
    void add(const array::Coords& numbers);
    void add(std::size_t count) { add(array::Coords{static_cast<std::int64_t>(count)}); }
    void add(const std::vector<std::string>& texts);
    void add(const array::ElementType& type);
    void add(const std::vector<array::Attribute>& attributes);

    std::string words;
};

/// What the library has told, from any thread. It goes to Python with the next answer.
class Remarks {
public:
    void add(bool is_loss, const std::string& message);
    /// Each is its kind and its text.
    [[nodiscard]] std::vector<std::string> take();

private:
    std::mutex mutex_;
    std::vector<std::string> all_;
};

/// What Python holds. It is made empty, and its first verb opens it.
struct Object {
    /// Takes the options of the context from `options`.
    [[nodiscard]] Context context_from(Options& options) const;

    template <class T>
    [[nodiscard]] T& as() const {
        return *static_cast<T*>(content.get());
    }

    std::shared_ptr<Remarks> remarks = std::make_shared<Remarks>();
    std::shared_ptr<void> content;
};

using Verb = void (*)(Object&, Question&, Answer&);
using Verbs = std::map<std::string_view, Verb>;

[[nodiscard]] Verbs array_verbs();
[[nodiscard]] Verbs writer_verbs();
[[nodiscard]] Verbs trace_verbs();

[[noreturn]] void refuse_option(const std::string& name);

}  // namespace muster::python
