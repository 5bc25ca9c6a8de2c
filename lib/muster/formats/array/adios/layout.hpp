#pragma once

#include <muster/base/account.hpp>
#include <muster/formats/array/adios/block_index.hpp>
#include <muster/formats/array/adios/histories.hpp>

#include <optional>

namespace muster::formats::adios {

/// The files of one BP set.
struct Layout {
    /// The folder, or the main file of BP3.
    std::string path;
    int version = 0;
    /// The path of a data file without its number. Empty if the main file holds the data.
    std::string data_stem;
    std::uint64_t metadata_size = 0;
    std::uint64_t data_size = 0;
    /// The steps from this one on were lost, and the others salvaged.
    std::optional<array::Step> end;
    /// The writer asks that all its steps be read as one.
    bool is_flattened = false;
    Declarations declarations;
    /// Not in BP5.
    std::optional<BlockIndex> index;
    Histories attributes;
    /// Only in BP5: the last step that sets an attribute.
    array::Step last_attribute_step = 0;
    /// Of the files and their indexes. Not closed.
    Account account;

    [[nodiscard]] bool is_joined(const std::string& variable) const {
        const auto found = declarations.find(variable);
        return found != declarations.end() && found->second.is_joined;
    }
    [[nodiscard]] std::string data_file(std::uint64_t number) const {
        return data_stem.empty() ? path : data_stem + std::to_string(number);
    }
};

/// Checks, without ADIOS2, that the set was finished and that its files are as long as its index says. `main` is its
/// md.idx, or the main file of BP3.
[[nodiscard]] Layout inspect(const Context& context, InputFile& main);

}  // namespace muster::formats::adios
