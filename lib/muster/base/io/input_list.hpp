#pragma once

#include <muster/base/io/input_file.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace muster {

/// For a part of an input that has several, the name of the file that stands for them all. Otherwise empty.
/// `may_be_bare` is false if no file beside it has its name with an ending added, which saves looking for one.
using MainFile = std::string (*)(const InputFile& part, bool may_be_bare);

/// The files that command-line arguments stand for: "-", "@list", a directory, or a file.
/// A directory's files come in natural order, without hidden ones and without `output`; so do numbered names that
/// come in a shell's order (r1, r10, r2). Any other order is kept. Throws if `output` is named as an input.
[[nodiscard]] MUSTER_INTERNAL std::vector<Input> list_files(const Context& context,
                                                            std::span<const std::string> arguments,
                                                            const std::string& output = {},
                                                            MainFile main_file = nullptr);

/// The first step of that: the names, with those of each "@list" in its place.
[[nodiscard]] MUSTER_INTERNAL std::vector<std::string> expand_lists(const Context& context,
                                                                    std::span<const std::string> arguments,
                                                                    const std::string& output);

/// Throws if writing to `output` ("-" is standard output) would harm `input`.
MUSTER_INTERNAL void refuse_as_output(const InputFile& input, const std::string& output);

/// Orders numbers within names by value: "r2" before "r10".
[[nodiscard]] MUSTER_INTERNAL bool naturally_before(std::string_view a, std::string_view b);

}  // namespace muster
