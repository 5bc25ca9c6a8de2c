#pragma once

// Options that the array commands share. Make them before `Invocation::parse`, and ask them after.

#include <cli/options/input.hpp>
#include <cli/options/output.hpp>

#include <muster/array/select/selection.hpp>
#include <muster/formats/array_files.hpp>

namespace muster::cli {

/// The options that say what a raw or .npy piece holds.
void add_piece_options(Invocation& call, formats::Placing& placing);

/// The inputs, how they are placed and joined, and what is selected from them.
class ArrayInput {
public:
    enum class Grid : bool { for_input, for_output };
    /// What the command does with values. Those that it looks at are unpacked, and those that it copies are not.
    enum class Values : bool { copied, looked_at };

    explicit ArrayInput(Invocation& call, Values values = Values::copied, Grid grid = Grid::for_input);

    /// `output` is where the command will write, which no input may be.
    [[nodiscard]] std::vector<Input> list(const std::string& output) const;
    /// Runs `work`, which lists the inputs. If it misses the last, and that looks like a variable's name, a hint says
    /// so.
    void explaining_a_variable(const std::function<void()>& work) const;
    [[nodiscard]] array::Dataset open(const OutputOptions& output) const;
    [[nodiscard]] formats::ArrayInputOptions open_options(const std::string& output) const;
    [[nodiscard]] const InputOptions& options() const { return inputs_; }
    [[nodiscard]] const array::Request& request() const { return request_; }
    /// With the coordinates, if the readers of this format expect them.
    [[nodiscard]] array::Request request_for(const formats::Format& output) const;

    /// For a command that describes the inputs, however many are missing.
    void only_list() { options_.only_lists = true; }
    /// For a command that goes step by step.
    void want_steps() { options_.wants_steps = true; }
    /// For a command that takes axes, which people also list with spaces.
    void expect_axes() { stray_word_hint_ = "; axes go with commas, as in lat,lon"; }
    [[nodiscard]] bool is_raw() const { return is_raw_; }
    /// Whether --unpack was given.
    [[nodiscard]] bool asks_to_unpack() const { return options_.join.unpack; }
    /// For a command that looks for what has gone wrong.
    void keep_invalid_floats() { options_.join.keeps_invalid_floats = true; }
    /// As --partial does.
    void accept_holes() { options_.join.partial = true; }

private:
    void add_placing(Invocation& call, Grid grid);
    void add_joining(Invocation& call);

    const Context* context_;
    InputOptions inputs_;
    formats::ArrayInputOptions options_;
    array::Request request_;
    Values values_;
    bool is_raw_ = false;
    std::string stray_word_hint_;
};

}  // namespace muster::cli
