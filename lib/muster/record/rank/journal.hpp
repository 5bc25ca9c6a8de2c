#pragma once

#include <muster/record/rank/clock.hpp>
#include <muster/record/rank/helper.hpp>
#include <muster/trace/journal/layout.hpp>

#include <map>
#include <set>

namespace muster::record {

namespace journal = trace::journal;
using journal::Category;
using journal::Type;
using trace::NameId;

template <class T>
std::string_view bytes_of_all(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// The writing end of the rank's journal. Once its helper has failed, it drops everything.
class Journal {
public:
    struct NoBody {};

    Journal(journal::Header& header, Helper& helper);

    /// `body` is a struct, and `rest` are more bytes. Together they take less than half of the ring.
    template <class Body = NoBody>
    [[gnu::always_inline]] void add(const journal::Head& head, const Body& body = {}, std::string_view rest = {}) {
        // Stored in place: to copy a struct whose members have just been set stalls the processor.
        constexpr std::size_t fixed_size = sizeof head + (std::is_empty_v<Body> ? 0 : sizeof body);
        static_assert(fixed_size <= sizeof aside_);
        const auto size = static_cast<std::uint32_t>(fixed_size + rest.size());
        const bool fits = position_ + size <= next_stop_;
        char* const entry = fits ? ring_ + (position_ & (capacity_ - 1)) : aside_.data();
        new (entry) journal::Head{size, head.type, head.variant, lap_, head.thread, head.name, head.time};
        if constexpr (!std::is_empty_v<Body>) {
            new (entry + sizeof head) Body(body);
        }
        if (!fits) [[unlikely]] {
            return add_from_aside(fixed_size, rest);
        }
        std::ranges::copy(rest, entry + fixed_size);
        journal::release(header_->head, position_ += journal::padded(size));
    }
    /// A receive that has no number yet. The result is for `settle`.
    [[nodiscard]] journal::Position add_in_doubt(const journal::Head& head, journal::Message message);
    void settle(journal::Position receive, std::uint64_t number);

    [[nodiscard]] NameId name(std::string_view text, Category category);
    [[nodiscard]] journal::Polling& polling(std::uint32_t thread) {
        return header_->pollings.at(thread % header_->pollings.size());
    }
    /// Has the helper look now.
    void hurry() const { helper_->wake(); }
    /// False if it had stopped before.
    bool stop();

private:
    void add_from_aside(std::size_t fixed_size, std::string_view rest);
    void copy_to(journal::Position position, std::string_view bytes);
    [[nodiscard]] bool make_room(std::size_t size);
    void publish_held();

    journal::Header* header_;
    Helper* helper_;
    char* ring_;
    std::uint64_t capacity_;
    journal::Position position_ = 0;
    /// Where the ring ends, or the helper has to be woken or waited for.
    journal::Position next_stop_ = 0;
    std::uint16_t lap_ = 1;
    /// For an entry that passes that stop.
    alignas(journal::Head) std::array<char, sizeof(journal::Head) + sizeof(journal::Collective)> aside_{};
    journal::Position next_wake_ = 0;
    bool has_stopped_ = false;
    /// The receives in doubt that the helper has not seen.
    std::set<journal::Position> held_;
    std::array<std::map<std::string, NameId, std::less<>>, 3> names_;
    NameId name_count_ = 0;
};

}  // namespace muster::record
