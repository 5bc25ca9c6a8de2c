#include <muster/mpi/inputs.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/multi_file.hpp>

#include <map>

namespace muster::mpi {
namespace {

void put_input(Bytes& out, const Input& input) {
    put_string(out, input.file->name());
    put(out, input.from_directory);
    put(out, input.is_reordered);
}

Input get_input(ByteReader& reader) {
    return {.file = std::make_shared<InputFile>(std::string(reader.string())),
            .from_directory = reader.get<bool>(),
            .is_reordered = reader.get<bool>()};
}

bool has_path(const Input& input) {
    const std::string& name = input.file->name();
    return !input.file->is_pipe() && !name.starts_with("/dev/fd/") && name != "/dev/stdin" &&
           status_of(name).identity == input.file->identity();
}

std::string host_name() {
    std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
    int length = 0;
    MPI_Get_processor_name(name.data(), &length);
    return name.data();
}

}  // namespace

std::vector<Input> list_for_all(Group& group, std::span<const std::string> arguments, const std::string& output) {
    Bytes list;
    for (const Input& input :
         group.is_root() ? list_inputs(group.context(), arguments, output) : std::vector<Input>()) {
        if (!has_path(input)) {
            fail(Fault::usage, "{}: is no file that every process could read", input.file->name());
        }
        put_input(list, input);
    }
    list = group.broadcast(std::move(list));
    std::vector<Input> inputs;
    for (ByteReader reader(list); !reader.at_end();) {
        inputs.push_back(get_input(reader));
    }
    return inputs;
}

Dealer::Dealer(Group& group, std::span<const std::string> arguments, const std::string& output, bool local)
    : group_(&group), local_(local) {
    if (local) {
        list_locally(arguments, output);
    } else if (group.is_root()) {
        seen_ = list_inputs(group.context(), arguments, output);
        for (const Input& input : seen_) {
            File& file = files_.emplace_back();
            if (!has_path(input)) {
                file.viewers = {{0, files_.size() - 1}};
                input.file->spool(group.context().tmpdir);
            }
            file.size = input.file->size();
        }
    }
}

void Dealer::list_locally(std::span<const std::string> arguments, const std::string& output) {
    Bytes report;
    put_string(report, host_name());
    for (const std::string& name : expand_lists(group_->context(), arguments, output)) {
        const std::vector<Input> found = formats::inputs_named(group_->context(), name, output);
        put_string(report, name);
        put_varint(report, found.size());
        for (const Input& input : found) {
            input.file->spool(group_->context().tmpdir);
            put(report, input.file->identity());
            put_varint(report, input.file->size());
            seen_.push_back(input);
        }
    }
    std::map<std::tuple<std::string, std::uint64_t, std::uint64_t>, std::size_t> known;
    std::map<std::string, bool> is_somewhere;
    group_->gather(std::move(report), [&](int process, ByteView bytes) {
        ByteReader reader(bytes);
        const std::string host(reader.string());
        for (std::size_t place = 0; !reader.at_end();) {
            bool& found = is_somewhere[std::string(reader.string())];
            for (std::size_t left = reader.count(); left > 0; --left) {
                const auto identity = reader.get<FileIdentity>();
                const std::size_t file =
                    known.try_emplace({host, identity.device, identity.inode}, files_.size()).first->second;
                files_.resize(known.size());
                files_[file].size = reader.varint();
                files_[file].viewers.emplace_back(process, place++);
                found = true;
            }
        }
    });
    for (const auto& [name, found] : is_somewhere) {
        // A shell leaves a pattern as it is on a node where nothing matches; and a node may have had no ranks.
        if (!found && (files_.empty() || (name.find_first_of("*?[") == std::string::npos &&
                                          status_of(name).type != FileStatus::Type::directory))) {
            fail(Fault::usage, "{}: no process sees a file there", name);
        }
    }
}

// The largest first, each to the process that has the least so far.
std::vector<int> Dealer::choose_owners(const std::vector<std::vector<std::string>>& together) const {
    struct Lot {
        std::uint64_t size = 0;
        std::vector<std::size_t> files;
        const File* bound = nullptr;
    };
    std::map<std::string_view, std::size_t> lot_of;
    for (std::size_t set = 0; set < together.size(); ++set) {
        for (const std::string& name : together[set]) {
            lot_of[name] = set;
        }
    }
    std::vector<Lot> lots(together.size());
    for (std::size_t file = 0; file < files_.size(); ++file) {
        const auto found = together.empty() ? lot_of.end() : lot_of.find(seen_[file].file->name());
        Lot& lot = found == lot_of.end() ? lots.emplace_back() : lots[found->second];
        lot.size += files_[file].size + 1;
        lot.files.push_back(file);
        lot.bound = files_[file].viewers.empty() ? lot.bound : &files_[file];
    }
    std::ranges::stable_sort(lots, std::greater(), &Lot::size);

    std::vector<std::uint64_t> loads(group_->size());
    // Among equals the highest rank comes first, since the low ones have other work.
    std::set<std::pair<std::uint64_t, int>> by_load;
    for (int process = 0; process < group_->size(); ++process) {
        by_load.emplace(0, -process);
    }
    std::vector<int> owners(files_.size());
    for (const Lot& lot : lots) {
        const int owner =
            lot.bound == nullptr
                ? -by_load.begin()->second
                : std::ranges::min(lot.bound->viewers, {}, [&](auto viewer) { return loads[viewer.first]; }).first;
        by_load.erase({loads[owner], -owner});
        by_load.emplace(loads[owner] += lot.size, -owner);
        for (const std::size_t file : lot.files) {
            owners[file] = owner;
        }
    }
    return owners;
}

std::vector<Input> Dealer::deal(const std::vector<std::vector<std::string>>& together) {
    std::vector<Bytes> hands(group_->size());
    const std::vector<int> owners = choose_owners(together);
    for (std::size_t file = 0; file < files_.size(); ++file) {
        Bytes& hand = hands[owners[file]];
        put_varint(hand, file);
        if (local_) {
            put_varint(
                hand,
                std::ranges::find(files_[file].viewers, owners[file], &std::pair<int, std::size_t>::first)->second);
        } else if (owners[file] != 0) {
            put_input(hand, seen_[file]);
        }
    }
    const Bytes hand = std::move(group_->exchange(std::move(hands)).front());
    std::vector<Input> inputs;
    for (ByteReader reader(hand); !reader.at_end();) {
        const std::size_t position = reader.varint();
        inputs.push_back(local_ ? seen_[reader.varint()] : (group_->is_root() ? seen_[position] : get_input(reader)));
        inputs.back().position = position;
    }
    return inputs;
}

}  // namespace muster::mpi
