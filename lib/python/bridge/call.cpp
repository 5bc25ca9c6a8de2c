#include "call.hpp"

#include <muster/formats/options.hpp>

namespace muster::python {

std::string Question::text() {
    std::uint64_t size = 0;
    rest_.copy(reinterpret_cast<char*>(&size), sizeof size);
    std::string word(rest_.substr(sizeof size, size));
    rest_ = rest_.substr(sizeof size + size);
    return word;
}

array::Coords Question::numbers() {
    const std::string word = text();
    array::Coords all(word.size() / sizeof(std::int64_t));
    word.copy(reinterpret_cast<char*>(all.data()), all.size() * sizeof(std::int64_t));
    return all;
}

std::vector<std::string> Question::texts() {
    std::vector<std::string> all(number());
    std::ranges::generate(all, [this] { return text(); });
    return all;
}

Options Question::options() {
    const std::vector<std::string> words = texts();
    Options all;
    for (std::size_t at = 0; at + 1 < words.size(); at += 2) {
        all.emplace_back(words[at], words[at + 1]);
    }
    return all;
}

array::ElementType Question::type() {
    const array::Coords parts = numbers();
    return {static_cast<array::Kind>(parts.at(0)), static_cast<std::size_t>(parts.at(1))};
}

std::vector<array::Attribute> Question::attributes() {
    std::vector<array::Attribute> all(number());
    for (array::Attribute& one : all) {
        one = {.name = text(), .type = type(), .is_list = number() != 0};
        const std::string elements = text();
        one.elements.append({reinterpret_cast<const std::uint8_t*>(elements.data()), elements.size()});
    }
    return all;
}

void Answer::add(std::string_view text) {
    const std::uint64_t size = text.size();
    words.append(reinterpret_cast<const char*>(&size), sizeof size).append(text);
}

void Answer::add(const array::Coords& numbers) {
    add(std::string_view(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(std::int64_t)));
}

void Answer::add(const std::vector<std::string>& texts) {
    add(texts.size());
    std::ranges::for_each(texts, [this](std::string_view text) { add(text); });
}

void Answer::add(const array::ElementType& type) {
    add(array::Coords{static_cast<std::int64_t>(type.kind), static_cast<std::int64_t>(type.size)});
}

void Answer::add(const std::vector<array::Attribute>& attributes) {
    add(attributes.size());
    for (const array::Attribute& one : attributes) {
        add(one.name);
        add(one.type);
        add(static_cast<std::size_t>(one.is_list));
        add(std::string_view(reinterpret_cast<const char*>(one.elements.data()), one.elements.size()));
    }
}

void Remarks::add(bool is_loss, const std::string& message) {
    constexpr std::size_t most = 2000;
    const std::scoped_lock lock(mutex_);
    if (all_.size() < most && std::ranges::find(all_, message) == all_.end()) {
        all_.insert(all_.end(), {is_loss ? "loss" : "note", message});
    }
}

std::vector<std::string> Remarks::take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(all_, {});
}

Context Object::context_from(Options& options) const {
    Context context{.on_note = [own = remarks](const std::string& message) { own->add(false, message); },
                    .on_loss = [own = remarks](const std::string& message) { own->add(true, message); }};
    std::erase_if(options,
                  [&](const auto& option) { return formats::set_option(context, option.first, option.second); });
    return context;
}

void refuse_option(const std::string& name) {
    throw Error(Fault::usage, "there is no option '" + name + "'", "muster-python(3) lists them");
}

namespace {

// It begins with two lists: nothing, or the fault's number, the message and the hint; and the remarks.
Answer answer_to(Object& object, const std::string& verb, Question& question) {
    static const Verbs verbs = [] {
        Verbs all{{"remarks", [](Object&, Question&, Answer&) {}},
                  {"version", [](Object&, Question&, Answer& answer) { answer.add(version()); }}};
        all.merge(array_verbs());
        all.merge(writer_verbs());
        all.merge(trace_verbs());
        return all;
    }();
    Answer own;
    std::vector<std::string> failure;
    try {
        verbs.at(verb)(object, question, own);
    } catch (const Error& error) {
        failure = {std::to_string(static_cast<int>(error.fault())), error.what(), error.hint()};
    } catch (const std::bad_alloc&) {
        failure = {std::to_string(static_cast<int>(Fault::limit)), "out of memory", ""};
    } catch (const std::exception& error) {
        failure = {std::to_string(static_cast<int>(Fault::io)), error.what(), ""};
    }
    Answer whole;
    whole.add(failure);
    whole.add(object.remarks->take());
    whole.words += own.words;
    return whole;
}

}  // namespace
}  // namespace muster::python

using muster::python::Answer;
using muster::python::Object;

extern "C" {

MUSTER_API Object* muster_python_new() { return new Object(); }
MUSTER_API void muster_python_delete(Object* object) { delete object; }

/// `words` and `size` become those of the answer, which lasts until it is dropped.
MUSTER_API Answer* muster_python_call(Object* object, const char** words, std::size_t* size, std::uint8_t* buffer,
                                      std::size_t buffer_size) {
    muster::python::Question question({*words, *size});
    question.buffer = {buffer, buffer_size};
    auto* const answer = new Answer(muster::python::answer_to(*object, question.text(), question));
    *words = answer->words.data();
    *size = answer->words.size();
    return answer;
}
MUSTER_API void muster_python_drop(Answer* answer) { delete answer; }
}
