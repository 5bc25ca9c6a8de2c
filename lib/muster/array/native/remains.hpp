#pragma once

#include <muster/array/native/catalogue.hpp>
#include <muster/container/resync.hpp>
#include <muster/container/spilled_entries.hpp>

#include <set>

namespace muster::array {

/// What a .mar file's sound frames say, and its index if all of that is sound.
struct Remains {
    Remains(const Context& context, const container::Reader& reader);

    /// By variable and step. Each gets a directory's record, and whether a commit has followed it.
    void for_each_directory(const std::function<void(ByteView, bool)>& visit) const;
    /// Each gets the position of one of the chunk's first `count` tiles, and its value for the index.
    void for_each_tile(TileAddress chunk, std::int64_t count,
                       const std::function<void(std::int64_t, ByteView)>& visit) const;
    /// Each gets the index's entry for a record of origins.
    void for_each_origins(const std::function<void(const container::IndexKey&, ByteView)>& visit) const;

    std::vector<container::Gap> gaps;
    std::optional<Bytes> file_record;
    std::map<std::size_t, Variable> variables;
    /// Committed, and with none of their directories lost.
    std::set<Step> sure_steps;
    std::set<Step> unsure_steps;

private:
    void add(const container::Frame& frame);
    void add_directory(std::int64_t table, ByteView record);
    void add_variable(std::int64_t number, ByteReader& record);
    void commit(Step step);
    void complete_from_index(const container::Reader& reader);

    /// The directories and tiles: as they are found, and then in order.
    std::optional<container::EntrySorter> found_;
    container::SpilledEntries sorted_;
    bool has_index_ = false;
    std::size_t gaps_passed_ = 0;
    std::int64_t directories_ = 0;
    std::int64_t directories_committed_ = 0;
    bool may_lack_directory_ = false;
};

}  // namespace muster::array
