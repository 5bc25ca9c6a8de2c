#pragma once

// What muster and read-adios say to each other. Lists are slowest axis first.

#include <muster/array/element_type.hpp>
#include <muster/base/helper/wire.hpp>

#include <vector>

namespace muster::formats::adios::protocol {

using Numbers = std::vector<std::int64_t>;

enum class Question : std::uint8_t {
    survey,  ///< Answered by a `Listing`.
    blocks,  ///< By the `Blocks` of a variable at a step.
    locate,  ///< By the `Location` of one block.
    decode,  ///< By the bare elements of one block.
};

struct Request {
    Question question = Question::survey;
    std::string path;
    int version = 0;
    /// Bound the time and memory that an answer may take.
    std::uint64_t metadata_size = 0;
    std::uint64_t block_size = 0;

    std::string variable;
    /// For a survey: the last step in which to look for changes of attributes.
    std::int64_t step = 0;
    /// Among the variable's own steps.
    std::int64_t step_position = 0;
    /// If negative, the block is asked for by its box.
    std::int64_t block = -1;
    Numbers start;
    Numbers count;

    auto members() {
        return std::tie(question, path, version, metadata_size, block_size, variable, step, step_position, block, start,
                        count);
    }
};

struct Variable {
    std::string name;
    array::ElementType type;
    std::size_t axes = 0;
    bool local = false;
    Numbers steps;
    auto members() { return std::tie(name, type, axes, local, steps); }
};

struct Attribute {
    std::string name;
    array::ElementType type;
    bool is_list = false;
    std::vector<std::string> elements;
    /// In a history: the step that gave it this value.
    std::int64_t step = 0;
    auto members() { return std::tie(name, type, is_list, elements, step); }
};

/// The values of one attribute, of which each differs from the one before.
using History = std::vector<Attribute>;

struct Listing {
    std::int64_t steps = 0;
    std::vector<Variable> variables;
    std::vector<Attribute> attributes;
    /// Of the attributes that change.
    std::vector<History> histories;
    /// Variables and attributes of types that muster lacks.
    std::vector<std::string> unreadable;
    auto members() { return std::tie(steps, variables, attributes, histories, unreadable); }
};

struct Block {
    /// In BP3 and BP4, this is the number of the data file.
    std::int64_t writer = 0;
    Numbers start;
    Numbers count;
    bool is_value = false;
    /// The one value; or the writer's least and greatest, if it has plausible ones.
    std::string elements;
    auto members() { return std::tie(writer, start, count, is_value, elements); }
};

struct Blocks {
    /// Only for global arrays in BP5.
    Numbers shape;
    /// The file has the axes in the other order.
    bool reversed = false;
    std::vector<Block> blocks;
    auto members() { return std::tie(shape, reversed, blocks); }
};

struct Location {
    /// Empty unless the elements lie there as they do in memory.
    std::string file;
    std::uint64_t offset = 0;
    auto members() { return std::tie(file, offset); }
};

using helper::encoded;

}  // namespace muster::formats::adios::protocol
