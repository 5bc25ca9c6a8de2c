#pragma once

#include <muster/container/spilled_entries.hpp>

#include <optional>

namespace muster::container {

/// Stores single pages of many indexes. The same keys of different pages lie side by side, so that a search in each
/// page in turn reads only a sixteenth of the store. Safe on several threads at once.
class Shelves {
    struct Shelf;

public:
    /// Lasts as long as the shelves.
    class Page {
    public:
        void scan(const IndexKey& first, const IndexKey& last, const EntryVisitor& visit) const;

    private:
        friend Shelves;
        Page(const Shelf& shelf, std::size_t slot) : shelf_(&shelf), slot_(slot) {}

        const Shelf* shelf_;
        std::size_t slot_;
    };

    Shelves(const Context& context, std::shared_ptr<Store> store);
    Shelves(const Shelves&) = delete;
    Shelves& operator=(const Shelves&) = delete;
    ~Shelves();

    [[nodiscard]] const std::shared_ptr<Store>& store() const { return store_; }

    /// `entries` are sorted, and not empty. Nothing if their keys are too unlike those of the pages before.
    [[nodiscard]] std::optional<Page> add(const IndexEntries& entries);

private:
    static constexpr std::size_t rows = 16;

    void begin_shelf(const IndexEntries& model);
    void store_shelf();
    [[nodiscard]] Bytes read(const Shelf& shelf, std::size_t slot, std::size_t row) const;

    std::shared_ptr<Store> store_;
    std::uint64_t shelf_bytes_;
    mutable std::mutex mutex_;
    std::vector<std::unique_ptr<Shelf>> shelves_;
    /// Of the last shelf, until it is stored.
    std::array<Bytes, rows> open_rows_;
    std::uint64_t open_bytes_ = 0;
    std::size_t misfits_ = 0;
};

}  // namespace muster::container
