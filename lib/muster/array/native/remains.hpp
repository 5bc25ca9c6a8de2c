#pragma once

#include <muster/array/native/catalogue.hpp>
#include <muster/container/resync.hpp>

#include <set>

namespace muster::array {

/// What a .mar file's sound frames say, and its index if all of that is sound.
struct Remains {
    struct Announcement {
        Bytes record;
        bool is_committed = false;
    };

    explicit Remains(const container::Reader& reader);

    std::vector<container::Gap> gaps;
    std::optional<Bytes> file_record;
    std::map<std::size_t, Variable> variables;
    std::vector<Announcement> directories;
    /// The index's values.
    std::map<container::IndexKey, Bytes> tiles;
    /// Committed, and with none of their directories lost.
    std::set<Step> sure_steps;
    std::set<Step> unsure_steps;

private:
    void add(const container::Frame& frame);
    void add_variable(std::int64_t number, ByteReader& record);
    void commit(Step step);
    void complete_from_index(const container::Reader& reader);

    std::size_t gaps_passed_ = 0;
    std::size_t directories_committed_ = 0;
    bool may_lack_directory_ = false;
};

}  // namespace muster::array
