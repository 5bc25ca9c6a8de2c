#include <muster/container/shelves.hpp>

#include <algorithm>
#include <atomic>

namespace muster::container {

// Pages that are cut at the same keys. A row has the same part of each of them.
struct Shelves::Shelf {
    const Shelves* owner = nullptr;
    /// The highest key of each row but the last.
    std::array<IndexKey, rows - 1> cuts{};
    /// For each row, where each page's part starts in it, and where the last one ends.
    std::array<std::vector<std::uint32_t>, rows> starts;
    /// Of the rows in the store.
    std::array<std::uint64_t, rows> offsets{};
    /// Nothing changes after that.
    std::atomic<bool> is_stored = false;

    [[nodiscard]] std::size_t row_of(const IndexKey& key) const {
        return static_cast<std::size_t>(std::ranges::lower_bound(cuts, key) - cuts.begin());
    }

    [[nodiscard]] std::size_t end_of_row(std::size_t row, const IndexEntries& entries) const {
        return row < cuts.size() ? entries.count_up_to(cuts[row]) : entries.size();
    }

    /// A search decodes all of a page's part of a row, so none may be long.
    [[nodiscard]] bool suits(const IndexEntries& entries) const {
        for (std::size_t row = 0, begin = 0; row < rows; ++row) {
            const std::size_t end = end_of_row(row, entries);
            if (end - std::exchange(begin, end) > 2 * entries.size() / rows + 4) {
                return false;
            }
        }
        return true;
    }
};

Shelves::Shelves(const Context& context, std::shared_ptr<Store> store)
    : store_(std::move(store)), shelf_bytes_(batch_bytes(context, {.least = 1U << 14U, .best = 1U << 18U})) {}

Shelves::~Shelves() = default;

std::optional<Shelves::Page> Shelves::add(const IndexEntries& entries) {
    // A shelf whose first page was the odd one has to give way. But a shelf for each page would take too much memory.
    constexpr std::size_t most_misfits = 8;
    const std::scoped_lock lock(mutex_);
    const bool is_open = !shelves_.empty() && open_bytes_ < shelf_bytes_;
    if (!is_open || !shelves_.back()->suits(entries)) {
        if (is_open && ++misfits_ <= most_misfits) {
            return std::nullopt;
        }
        begin_shelf(entries);
    }
    Shelf& shelf = *shelves_.back();
    for (std::size_t row = 0, position = 0; row < rows; ++row) {
        Bytes& bytes = open_rows_[row];
        IndexKey previous{};
        for (const std::size_t end = shelf.end_of_row(row, entries); position < end; ++position) {
            put_entry(bytes, previous, entries.key(position), entries.value(position));
        }
        open_bytes_ += bytes.size() - shelf.starts[row].back();
        shelf.starts[row].push_back(static_cast<std::uint32_t>(bytes.size()));
    }
    return Page(shelf, shelf.starts[0].size() - 2);
}

void Shelves::begin_shelf(const IndexEntries& model) {
    if (!shelves_.empty()) {
        store_shelf();
    }
    Shelf& shelf = *shelves_.emplace_back(std::make_unique<Shelf>());
    shelf.owner = this;
    for (std::size_t row = 0; row < shelf.cuts.size(); ++row) {
        shelf.cuts[row] = model.key((model.size() - 1) * (row + 1) / rows);
    }
    shelf.starts.fill({0});
    open_bytes_ = 0;
    misfits_ = 0;
}

void Shelves::store_shelf() {
    Shelf& shelf = *shelves_.back();
    for (std::size_t row = 0; row < rows; ++row) {
        shelf.offsets[row] = store_->append(open_rows_[row]).offset;
        shelf.starts[row].shrink_to_fit();
    }
    open_rows_ = {};
    shelf.is_stored = true;
}

Bytes Shelves::read(const Shelf& shelf, std::size_t slot, std::size_t row) const {
    const std::vector<std::uint32_t>& starts = shelf.starts[row];
    if (!shelf.is_stored) {
        const std::scoped_lock lock(mutex_);
        if (!shelf.is_stored) {
            return Bytes(ByteView(open_rows_[row]).subspan(starts[slot], starts[slot + 1] - starts[slot]));
        }
    }
    return store_->read({.offset = shelf.offsets[row] + starts[slot], .size = starts[slot + 1] - starts[slot]});
}

void Shelves::Page::scan(const IndexKey& first, const IndexKey& last, const EntryVisitor& visit) const {
    for (std::size_t row = shelf_->row_of(first);
         scan_entries(shelf_->owner->read(*shelf_, slot_, row), {}, first, last, visit) && row < shelf_->cuts.size() &&
         shelf_->cuts[row] < last;
         ++row) {
    }
}

}  // namespace muster::container
