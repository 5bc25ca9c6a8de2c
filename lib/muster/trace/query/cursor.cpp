#include <muster/trace/query/cursor.hpp>

#include <muster/trace/query/event_scan.hpp>

#include <deque>

namespace muster::trace {
namespace {

constexpr std::size_t page_events = std::size_t{1} << 16U;

}  // namespace

class Cursor::State {
public:
    State(Trace trace, Filter filter) : seeker_(std::move(trace)), filter_(std::move(filter)) {}

    void seek(Time time);
    [[nodiscard]] const EventRow* next();
    [[nodiscard]] const EventRow* previous();

private:
    /// Before the event that has `ties` others of this time before it.
    struct Place {
        Time time = earliest_time;
        std::uint64_t ties = 0;
    };
    struct Entry {
        EventRow row;
        std::uint64_t ties = 0;
    };

    [[nodiscard]] bool load_next();
    void load_earlier();
    [[nodiscard]] std::deque<Entry> last_entries(Time first, Time last);

    Seeker seeker_;
    Filter filter_;
    /// Consecutive events around the cursor, which lies before the one at `position_`.
    std::deque<Entry> page_;
    std::size_t position_ = 0;
    Place front_;
    Place back_;
    std::optional<EventScan> ahead_;
};

Cursor::Cursor(Trace trace, Filter filter) : state_(std::make_unique<State>(std::move(trace), std::move(filter))) {}
Cursor::Cursor(Cursor&&) noexcept = default;
Cursor& Cursor::operator=(Cursor&&) noexcept = default;
Cursor::~Cursor() = default;

void Cursor::seek(Time time) { state_->seek(time); }

const EventRow* Cursor::next() { return state_->next(); }

const EventRow* Cursor::previous() { return state_->previous(); }

void Cursor::State::seek(Time time) {
    page_.clear();
    position_ = 0;
    front_ = back_ = {.time = time};
    ahead_.reset();
}

const EventRow* Cursor::State::next() {
    if (position_ == page_.size() && !load_next()) {
        return nullptr;
    }
    if (position_ > page_events) {
        page_.pop_front();
        --position_;
        front_ = {.time = page_.front().row.time, .ties = page_.front().ties};
    }
    return &page_[position_++].row;
}

const EventRow* Cursor::State::previous() {
    if (position_ == 0) {
        load_earlier();
    }
    return position_ == 0 ? nullptr : &page_[--position_].row;
}

bool Cursor::State::load_next() {
    Entry entry;
    std::uint64_t seen = 0;
    if (!ahead_) {
        Filter rest = filter_;
        rest.window.first = std::max(rest.window.first, back_.time);
        ahead_.emplace(seeker_, std::move(rest));
        seen = back_.ties;
    }
    for (std::uint64_t count = 0; count <= seen; ++count) {
        if (!ahead_->next(entry.row)) {
            return false;
        }
    }
    entry.ties = entry.row.time == back_.time ? back_.ties : 0;
    back_ = {.time = entry.row.time, .ties = entry.ties + 1};
    page_.push_back(std::move(entry));
    return true;
}

// At most a page, of the events in this range that lie before the front.
std::deque<Cursor::State::Entry> Cursor::State::last_entries(Time first, Time last) {
    Filter range = filter_;
    range.window.first = first;
    range.window.last = last;
    EventScan scan(seeker_, std::move(range));
    std::deque<Entry> entries;
    for (Entry entry; scan.next(entry.row); entry = {}) {
        entry.ties = !entries.empty() && entries.back().row.time == entry.row.time ? entries.back().ties + 1 : 0;
        if (entry.row.time == front_.time && entry.ties == front_.ties) {
            break;
        }
        entries.push_back(std::move(entry));
        if (entries.size() > page_events) {
            entries.pop_front();
        }
    }
    return entries;
}

void Cursor::State::load_earlier() {
    if (front_.ties == 0 && front_.time == earliest_time) {
        return;
    }
    Window rest = filter_.window;
    rest.last = std::min(rest.last, front_.ties > 0 ? front_.time : front_.time - 1);
    std::deque<Entry> entries;
    for (std::uint64_t events = page_events / 4; entries.empty() && rest.first <= rest.last; events *= 2) {
        const Time first = step_back(seeker_, rest, events);
        entries = last_entries(first, rest.last);
        if (first == rest.first) {
            break;
        }
        rest.last = first - 1;
    }
    if (entries.empty()) {
        return;
    }
    front_ = {.time = entries.front().row.time, .ties = entries.front().ties};
    position_ = entries.size();
    page_.insert(page_.begin(), std::make_move_iterator(entries.begin()), std::make_move_iterator(entries.end()));
    if (page_.size() > 2 * page_events) {
        page_.resize(2 * page_events);
        back_ = {.time = page_.back().row.time, .ties = page_.back().ties + 1};
        ahead_.reset();
    }
}

}  // namespace muster::trace
