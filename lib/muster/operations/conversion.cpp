#include <muster/operations/conversion.hpp>

#include <muster/base/io/file_writers.hpp>
#include <muster/formats/multi_file.hpp>
#include <muster/operations/removal/removal.hpp>
#include <muster/operations/replacing.hpp>
#include <muster/operations/verification.hpp>

#include <fmt/core.h>

namespace muster::operations {
namespace {

Accounts gather_accounts(Team& team, const Accounts& own) {
    Bytes lines;
    for (const Accounts::Line& line : own.lines()) {
        put(lines, line.entry.verdict);
        put_string(lines, line.entry.text);
        put_string(lines, line.input);
        put_varint(lines, line.inputs);
    }
    lines = team.gather(std::move(lines));
    Accounts all;
    for (ByteReader reader(lines); !reader.at_end();) {
        const Account::Entry entry{.verdict = reader.get<Account::Verdict>(), .text = std::string(reader.string())};
        all.add({.entry = entry, .input = std::string(reader.string()), .inputs = reader.varint()});
    }
    return all;
}

// On the root: the first text that is not empty.
std::string first_of(Team& team, const std::string& own) {
    Bytes texts;
    if (!own.empty()) {
        put_string(texts, own);
    }
    texts = team.gather(std::move(texts));
    return texts.empty() ? "" : std::string(ByteReader(texts).string());
}

bool roots_answer(Team& team, bool answer) { return !team.broadcast(Bytes(as_bytes(answer ? "yes" : ""))).empty(); }

bool names_any_input(const Context& context, std::span<const std::string> arguments, const std::string& output) {
    return std::ranges::any_of(expand_lists(context, arguments, output), [&](const std::string& name) {
        return !formats::inputs_named(context, name, output).empty();
    });
}

// Whether a stopped run has left only deleting to do, which is done now.
bool finish_earlier_removal(Team& team, std::span<const std::string> arguments, const std::string& output) {
    const std::optional<Bytes> earlier = team.is_root() ? unfinished_removal(output) : std::nullopt;
    if (!roots_answer(team, earlier.has_value())) {
        return false;
    }
    const Bytes list = team.broadcast(earlier.value_or(Bytes()));
    bool has_inputs = false;
    if (team.is_root() || team.has_local_inputs()) {
        const std::vector<PartStates> inputs = decode_list(list);
        refuse_if_written(paths_of_files(inputs));
        remove_unchanged(inputs);
    }
    static_cast<void>(team.gather({}));
    if (team.is_root() || team.has_local_inputs()) {
        has_inputs = names_any_input(team.context(), arguments, output);
    }
    has_inputs = !first_of(team, has_inputs ? "some" : "").empty();
    if (team.is_root()) {
        end_removal(output);
        team.context().note(output + ": an earlier run wrote it, and was stopped; its inputs are deleted now");
    }
    return !roots_answer(team, has_inputs);
}

void commit_and_remove(Team& team, const Audit& audit, const InputState& inputs, const std::string& output) {
    std::unique_ptr<Temporary> statement;
    if (const Bytes list = team.gather(encode_list(inputs.parts())); team.is_root() && audit.objection().empty()) {
        statement = begin_removal(team.file(), list);
    }
    team.commit();
    // In this order, so that a writer which ends meanwhile shows as a change.
    std::string objection = inputs.writer();
    objection = first_of(team, objection.empty() ? inputs.change() : objection);
    objection = objection.empty() ? audit.objection() : objection;
    if (!roots_answer(team, objection.empty())) {
        if (team.is_root()) {
            team.context().loss("the output is verified, but the inputs are kept: " + objection);
        }
        return;
    }
    if (statement) {
        statement->keep();
    }
    static_cast<void>(team.broadcast({}));
    if (const std::size_t changed = remove_unchanged(inputs.parts()); changed > 0) {
        team.context().loss(fmt::format("inputs that have changed since they were read are kept: {}", changed));
    }
    static_cast<void>(team.gather({}));
    if (team.is_root()) {
        end_removal(output);
    }
}

}  // namespace

void convert(Team& team, Audit& audit, Conversion& conversion, const Output& output) {
    const bool verifies = output.verifies || output.removes_inputs;
    if (verifies) {
        require_readable(*output.format, output.path);
    }
    if (output.removes_inputs && finish_earlier_removal(team, conversion.arguments(), output.path)) {
        return;
    }
    InputState inputs;
    bool is_among_inputs = false;
    const Accounts own = conversion.open([&](std::span<const Input> claimed) {
        is_among_inputs = is_among_inputs || lies_among(output.path, claimed);
        inputs.add(verifies ? claimed : claimed.first(0));
    });
    audit.read(gather_accounts(team, own));
    is_among_inputs = !first_of(team, is_among_inputs ? "yes" : "").empty();

    team.open(output);
    conversion.write();
    if (verifies) {
        conversion.verify();
        inputs.require_unchanged();
    }
    if (team.is_root() && (output.removes_inputs || is_among_inputs)) {
        require_nothing_lost(team.context(), output, team.file());
    }
    if (output.removes_inputs) {
        commit_and_remove(team, audit, inputs, output.path);
    } else {
        team.commit();
    }
}

}  // namespace muster::operations
