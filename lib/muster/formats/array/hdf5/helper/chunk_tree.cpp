// The layouts are those of the HDF5 File Format Specification, III.A.1, IV.A.1 and IV.A.2.i.

#include <muster/formats/array/hdf5/helper/chunk_tree.hpp>

#include <muster/array/grid.hpp>
#include <muster/base/bytes.hpp>
#include <muster/base/fail.hpp>

#include <deque>

namespace muster::formats::hdf5::source {
namespace {

// Every method throws `Malformed` at what it does not expect.
class ChunkTree {
public:
    ChunkTree(BlockCache& file, std::uint64_t base, const protocol::Dataset& described, std::int64_t first,
              std::int64_t end)
        : file_(&file),
          base_(base),
          described_(&described),
          first_(first),
          end_(end),
          places_(end - first, {.state = protocol::Place::State::unwritten}) {}

    std::vector<protocol::Place> walk(std::uint64_t header_address) {
        if (const std::uint64_t root = root_in(layout_message(header_address)); root != HADDR_UNDEF) {
            visit(root, std::nullopt, 0, array::cell_count(described_->shape, described_->chunk));
        }
        return std::move(places_);
    }

private:
    struct Block {
        std::uint64_t address;
        std::uint64_t size;
    };

    static void expect(bool holds) {
        if (!holds) {
            malformed("not a plain B-tree of chunks");
        }
    }

    // Fewer at the end of the file.
    [[nodiscard]] Bytes bytes_of(const Block& block) const {
        constexpr std::uint64_t largest = std::uint64_t{1} << 24U;
        expect(block.address < file_->input().size() && block.size <= largest);
        Bytes bytes(block.size);
        bytes.resize(file_->read_some(base_ + block.address, bytes));
        helper::note_progress();
        return bytes;
    }

    // The library has read this header already, and checked its sums.
    [[nodiscard]] Bytes layout_message(std::uint64_t address) const {
        constexpr std::uint16_t layout = 0x08;
        constexpr std::uint16_t continuation = 0x10;
        constexpr std::size_t most_blocks = 64;
        const Bytes prefix = bytes_of({address, 34});
        ByteReader start(prefix);
        const bool is_old = !as_text(prefix).starts_with("OHDR");
        std::size_t message_header = 8;
        std::deque<Block> blocks;
        if (is_old) {
            expect(start.bytes(8)[0] == 1);
            blocks.push_back({address + 16, start.get<std::uint32_t>()});
        } else {
            const unsigned flags = start.bytes(6)[5];
            start.bytes(((flags & 0x20U) != 0 ? 16 : 0) + ((flags & 0x10U) != 0 ? 4 : 0));
            const ByteView length = start.bytes(std::size_t{1} << (flags & 3U));
            std::uint64_t size = 0;
            std::memcpy(&size, length.data(), length.size());
            blocks.push_back({address + prefix.size() - start.remaining(), size});
            message_header = (flags & 4U) != 0 ? 6 : 4;
        }
        for (std::size_t i = 0;; ++i) {
            expect(i < std::min(blocks.size(), most_blocks));
            const Bytes block = bytes_of(blocks[i]);
            for (ByteReader messages(block); messages.remaining() >= message_header;) {
                const ByteView header = messages.bytes(message_header);
                const std::uint16_t type = is_old ? load<std::uint16_t>(header.data()) : header[0];
                const ByteView body = messages.bytes(load<std::uint16_t>(&header[is_old ? 2 : 1]));
                if (type == layout) {
                    return Bytes(body);
                }
                if (type == continuation) {
                    ByteReader next(body);
                    const Block whole{next.get<std::uint64_t>(), next.get<std::uint64_t>()};
                    // A new block has a signature before its messages, and a checksum after them.
                    blocks.push_back(is_old ? whole : Block{whole.address + 4, whole.size - 8});
                }
            }
        }
    }

    [[nodiscard]] std::uint64_t root_in(ByteView layout) const {
        constexpr std::uint8_t version = 3;
        constexpr std::uint8_t chunked = 2;
        ByteReader reader(layout);
        const ByteView start = reader.bytes(3);
        expect(start[0] == version && start[1] == chunked && start[2] == described_->chunk.size() + 1);
        const auto root = reader.get<std::uint64_t>();
        for (const std::int64_t length : described_->chunk) {
            expect(reader.get<std::uint32_t>() == length);
        }
        return root;
    }

    // A key has the chunk's size, its skipped filters, its origin, and a last index that is 0.
    [[nodiscard]] std::int64_t position_in(const std::uint8_t* key) const {
        const array::Coords& chunk = described_->chunk;
        const array::Coords& shape = described_->shape;
        std::int64_t position = 0;
        for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
            const auto origin = load<std::int64_t>(key + 8 + 8 * axis);
            expect(origin >= 0 && origin < shape[axis] && origin % chunk[axis] == 0);
            position = chunk[axis] >= shape[axis]
                           ? position
                           : position * array::divide_up(shape[axis], chunk[axis]) + origin / chunk[axis];
        }
        expect(load<std::uint64_t>(key + 8 + 8 * chunk.size()) == 0);
        return position;
    }

    // The node may list the positions from `low` to `high`. Since levels fall and positions rise, no walk is endless.
    void visit(std::uint64_t address, std::optional<int> due_level, std::int64_t low, std::int64_t high) {
        constexpr std::size_t header_size = 24;
        constexpr std::size_t usual_entries = 64;
        const std::size_t key_size = 16 + 8 * described_->chunk.size();
        const std::size_t entry_size = key_size + 8;
        Bytes node = bytes_of({address, header_size + usual_entries * entry_size});
        expect(node.size() >= header_size && as_text(node).starts_with("TREE\x01"));
        const int level = node[5];
        const std::size_t entries = load<std::uint16_t>(&node[6]);
        if (entries > usual_entries) {
            node = bytes_of({address, header_size + entries * entry_size});
        }
        expect(level == due_level.value_or(level) && entries > 0 && node.size() >= header_size + entries * entry_size);
        std::int64_t position = position_in(&node[header_size]);
        expect(!due_level || position == low);
        for (std::size_t i = 0; i < entries; ++i) {
            const std::uint8_t* key = &node[header_size + i * entry_size];
            const std::int64_t next = i + 1 < entries ? position_in(key + entry_size) : high;
            expect(position < next && next <= high);
            const auto child = load<std::uint64_t>(key + key_size);
            if (level > 0 && position < end_ && next > first_) {
                visit(child, level - 1, position, next);
            } else if (level == 0 && position >= first_ && position < end_) {
                const auto size = load<std::uint32_t>(key);
                expect(size > 0 && child < file_->input().size() && base_ + child + size <= file_->input().size());
                places_[position - first_] = {.state = protocol::Place::State::stored,
                                              .skipped_filters = key[4],
                                              .size = size,
                                              .address = base_ + child};
            }
            position = next;
        }
    }

    BlockCache* file_;
    // Addresses count from the end of the user block.
    std::uint64_t base_;
    const protocol::Dataset* described_;
    std::int64_t first_;
    std::int64_t end_;
    std::vector<protocol::Place> places_;
};

}  // namespace

std::optional<std::vector<protocol::Place>> walk_chunk_tree(File& file, hid_t dataset,
                                                            const protocol::Dataset& described, std::int64_t first,
                                                            std::int64_t end) {
    const Handle creation(H5Fget_create_plist(file.handle()));
    std::size_t address_size = 0;
    std::size_t length_size = 0;
    hsize_t user_block = 0;
    H5O_info_t info{};
    checked(H5Pget_sizes(creation, &address_size, &length_size));
    checked(H5Pget_userblock(creation, &user_block));
    checked(H5Oget_info2(dataset, &info, H5O_INFO_BASIC));
    if (address_size != sizeof(std::uint64_t) || length_size != sizeof(std::uint64_t)) {
        return std::nullopt;
    }
    try {
        return ChunkTree(file.blocks(), user_block, described, first, end).walk(info.addr);
    } catch (const Malformed& /*cause*/) {
        return std::nullopt;
    }
}

}  // namespace muster::formats::hdf5::source
