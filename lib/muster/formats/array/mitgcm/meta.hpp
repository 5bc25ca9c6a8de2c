#pragma once

#include <muster/array/model.hpp>
#include <muster/base/account.hpp>
#include <muster/base/io/input_file.hpp>

#include <optional>

namespace muster::formats::mitgcm {

/// What a .meta file says by its name and its text. Lists are slowest axis first.
struct Meta {
    /// The name without its folder, iteration, tile and extension.
    std::string prefix;
    array::Step step = array::no_step;
    /// Its name has a tile number other than 001.001.
    bool is_later_tile = false;

    array::Coords shape;
    array::Box box;
    array::ElementType type;
    std::int64_t records = 1;
    std::vector<std::string> fields;
    std::optional<double> missing_value;
    std::optional<std::int64_t> iteration;
    std::vector<double> times;
    std::string date;
    std::string simulation;
    /// A line for each. The model writes a title as one.
    std::string comments;
    /// Of the rest of the text. Not closed.
    Account account;
};

/// Whether `text` begins as a .meta file does.
[[nodiscard]] bool looks_like_meta(std::string_view text);
[[nodiscard]] Meta read_meta(InputFile& file);

}  // namespace muster::formats::mitgcm
