#include <muster/formats/array/gridded/chunk_keeper.hpp>

#include <muster/array/grid.hpp>

namespace muster::formats {
namespace {

// While a chunk is decoded, it is there as it is stored, as it is shuffled, and as it is wanted.
constexpr std::uint64_t copies_in_decoding = 3;

// A layer is the chunks that begin at one index of the first axis.
std::int64_t chunks_in_layer(const ChunkKeeper::Chunk& chunk) {
    std::int64_t count = 1;
    for (std::size_t axis = 1; axis < chunk.shape->size(); ++axis) {
        count *= array::divide_up((*chunk.shape)[axis], chunk.tile.box.shape[axis]);
    }
    return count;
}

// `layout` has a chunk's box and strides, and no data. Halves `into` until its bytes lie close together.
void read_box(const ReadAt& read, const array::View& layout, const array::View& into) {
    constexpr std::size_t largest_read = std::size_t{1} << 18U;
    constexpr std::size_t cost_of_a_call = std::size_t{1} << 13U;
    std::uint64_t start = 0;
    std::size_t span = layout.element_size;
    for (std::size_t axis = 0; axis < into.box.axes(); ++axis) {
        start += (into.box.origin[axis] - layout.box.origin[axis]) * layout.strides[axis];
        span += (into.box.shape[axis] - 1) * layout.strides[axis];
    }
    const auto outer = static_cast<std::size_t>(
        std::ranges::find_if(into.box.shape, [](std::int64_t length) { return length > 1; }) - into.box.shape.begin());
    if (outer == into.box.axes() || span <= std::min(largest_read, 4 * into.size_in_bytes() + cost_of_a_call)) {
        Bytes run(span);
        read(start, run);
        copy({run.data(), layout.element_size, into.box, layout.strides}, into);
        return;
    }
    array::Box half = into.box;
    half.shape[outer] /= 2;
    read_box(read, layout, into.part(half));
    half.origin[outer] += half.shape[outer];
    half.shape[outer] = into.box.shape[outer] - half.shape[outer];
    read_box(read, layout, into.part(half));
}

}  // namespace

// The right to decode a chunk whole. It is given when there is room, or else when no other thread has one.
class ChunkKeeper::Turn {
public:
    Turn(ChunkKeeper& keeper, std::uint64_t size)
        : keeper_(&keeper), bytes_(size > negligible ? copies_in_decoding * size : 0) {
        if (bytes_ > 0) {
            Claim& claim = keeper.decoding_;
            std::unique_lock lock(keeper.turn_mutex_);
            keeper.turn_ended_.wait(lock, [&] { return claim.held() == 0 || claim.held() + bytes_ <= claim.room(); });
            claim.hold(claim.held() + bytes_);
        }
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
        if (bytes_ > 0) {
            const std::scoped_lock lock(keeper_->turn_mutex_);
            keeper_->decoding_.hold(keeper_->decoding_.held() - bytes_);
            keeper_->turn_ended_.notify_all();
        }
    }

private:
    static constexpr std::uint64_t negligible = std::uint64_t{1} << 16U;

    ChunkKeeper* keeper_;
    std::uint64_t bytes_;
};

// One chunk's cells: in memory if there is room, and otherwise in pieces of the store.
class ChunkKeeper::Kept {
public:
    Kept(ChunkKeeper& keeper, const array::CodedTile& tile)
        : number(tile.key.second), cells_left(tile.wanted), keeper_(&keeper), size_(tile.size()) {}
    Kept(const Kept&) = delete;
    Kept& operator=(const Kept&) = delete;
    ~Kept() { give_back(); }

    void read(const Chunk& chunk, const array::View& into) {
        std::unique_lock lock(filling_);
        if (!is_filled_) {
            give_back();  // What an attempt that failed has left.
            fill(chunk);
            is_filled_ = true;
        }
        lock.unlock();
        const array::View cells = array::View::dense(cells_.data(), chunk.tile.element_size, chunk.tile.box);
        if (pieces_.empty()) {
            copy(cells.part(into.box), into);
        } else {
            read_box([this](std::uint64_t offset, ByteSpan to) { read_pieces(offset, to); }, cells, into);
        }
    }

    // Under the keeper's lock of its list.
    std::uint64_t number;
    std::int64_t cells_left;

private:
    void fill(const Chunk& chunk) {
        constexpr std::size_t good_piece = std::size_t{1} << 18U;
        piece_size_ = std::max<std::size_t>(good_piece / chunk.tile.element_size, 1) * chunk.tile.element_size;
        if (chunk.decode_in_pieces && keeper_->is_large(size_)) {
            const ReadAt read = chunk.decode_in_pieces();
            const bool fits = take_room();
            Bytes piece;
            for (std::size_t at = 0; at < size_; at += piece.size()) {
                piece.resize(std::min(piece_size_, size_ - at));
                read(at, piece);
                if (fits) {
                    cells_.reserve(size_);
                    cells_.append(piece);
                } else {
                    add_piece(piece);
                }
            }
            return;
        }
        const Turn turn(*keeper_, size_);
        Bytes whole(size_);
        chunk.tile.decode(whole);
        if (take_room()) {
            cells_ = std::move(whole);
            return;
        }
        for (std::size_t at = 0; at < size_; at += piece_size_) {
            add_piece(ByteView(whole).subspan(at, std::min(piece_size_, size_ - at)));
        }
    }

    bool take_room() {
        const std::scoped_lock lock(keeper_->room_mutex_);
        has_room_ = keeper_->cells_.try_hold(keeper_->cells_.held() + size_);
        return has_room_;
    }

    void add_piece(ByteView piece) {
        std::unique_lock lock(keeper_->room_mutex_);
        std::vector<std::uint64_t>& unused = keeper_->free_pieces_[piece.size()];
        if (unused.empty()) {
            lock.unlock();
            pieces_.push_back(keeper_->store_.append(piece).offset);
            return;
        }
        pieces_.push_back(unused.back());
        unused.pop_back();
        lock.unlock();
        keeper_->store_.overwrite(pieces_.back(), piece);
    }

    void read_pieces(std::uint64_t offset, ByteSpan to) const {
        while (!to.empty()) {
            const std::size_t count = std::min(to.size(), piece_size_ - offset % piece_size_);
            keeper_->store_.read(pieces_[offset / piece_size_] + offset % piece_size_, to.first(count));
            offset += count;
            to = to.subspan(count);
        }
    }

    void give_back() {
        cells_ = Bytes();
        const std::scoped_lock lock(keeper_->room_mutex_);
        if (std::exchange(has_room_, false)) {
            keeper_->cells_.hold(keeper_->cells_.held() - size_);
        }
        for (std::size_t i = 0; i < pieces_.size(); ++i) {
            keeper_->free_pieces_[std::min(piece_size_, size_ - i * piece_size_)].push_back(pieces_[i]);
        }
        pieces_.clear();
    }

    ChunkKeeper* keeper_;
    std::size_t size_;
    std::size_t piece_size_ = 0;
    std::mutex filling_;
    bool is_filled_ = false;
    bool has_room_ = false;
    Bytes cells_;
    std::vector<std::uint64_t> pieces_;
};

// The tile cache holds one more copy of a chunk than decoding takes.
ChunkKeeper::ChunkKeeper(const Context& context)
    : largest_cached_(largest_whole(context) / (copies_in_decoding + 1)),
      decoding_(context),
      cells_(context),
      store_(context),
      list_(context) {}

ChunkKeeper::~ChunkKeeper() = default;

void ChunkKeeper::read(const Chunk& chunk, const array::View& into, const array::ReadAhead& ahead) {
    const std::int64_t taken = array::volume(into.box.shape);
    const bool is_needed_again = ahead.cache != nullptr && taken < chunk.tile.wanted;
    History& history = *chunk.history;
    if (is_needed_again && history.watched < 0 && !history.is_crowded &&
        is_sure_to_crowd(chunk, into.box, *ahead.wanted)) {
        history.is_crowded = true;
    }
    if (is_large(chunk.tile.size()) || (is_needed_again && history.is_crowded)) {
        if (const std::shared_ptr<Kept> kept = find(chunk, taken)) {
            kept->read(chunk, into);
            return;
        }
    }
    read_through_cache(chunk, into, is_needed_again ? ahead.cache : nullptr);
}

// Perhaps no second step will be read. So a layer that would take much of the disk waits until one is.
bool ChunkKeeper::is_sure_to_crowd(const Chunk& chunk, const array::Box& read, const array::Box& wanted) const {
    constexpr double most_on_a_guess = 1U << 28U;
    const array::Coords& lengths = chunk.tile.box.shape;
    if (lengths.empty() || lengths.front() == 1 || read.shape.front() > 1) {
        return false;
    }
    auto layer = static_cast<double>(chunk.tile.size());
    for (std::size_t axis = 1; axis < lengths.size(); ++axis) {
        layer *= static_cast<double>(array::divide_up(wanted.shape[axis], lengths[axis]));
    }
    return layer > static_cast<double>(largest_cached_) && layer <= most_on_a_guess;
}

void ChunkKeeper::read_through_cache(const Chunk& chunk, const array::View& into, array::TileCache* cache) {
    array::CodedTile tile{.key = chunk.tile.key,
                          .box = chunk.tile.box,
                          .element_size = chunk.tile.element_size,
                          .wanted = chunk.tile.wanted};
    tile.decode = [&](ByteSpan to) {
        if (cache != nullptr) {
            const auto number = static_cast<std::int64_t>(tile.key.second);
            const std::int64_t watched = chunk.history->watched;
            const std::int64_t layer = chunks_in_layer(chunk);
            if (number == watched) {
                chunk.history->is_crowded = true;
            } else if (watched < 0 || number / layer != watched / layer) {
                chunk.history->watched = number;
            }
        }
        const Turn turn(*this, to.size());
        chunk.tile.decode(to);
    };
    array::read_tile(tile, into, cache);
}

// A chunk goes when all that is wanted has been taken. If steps are passed over that never happens, so it also makes
// way for the one two layers on. Threads may still be reading the layer between.
std::shared_ptr<ChunkKeeper::Kept> ChunkKeeper::find(const Chunk& chunk, std::int64_t taken) {
    constexpr std::uint64_t listing_size = sizeof(Kept) + 128;
    const auto [owner, number] = chunk.tile.key;
    const array::CodedTile::Key key(owner, number % (2 * chunks_in_layer(chunk)));
    const std::scoped_lock lock(list_mutex_);
    auto found = kept_.find(key);
    if (found == kept_.end()) {
        if (!list_.try_hold((kept_.size() + 1) * listing_size) && !is_large(chunk.tile.size())) {
            return nullptr;
        }
        found = kept_.emplace(key, nullptr).first;
    }
    if (!found->second || found->second->number != number) {
        found->second = std::make_shared<Kept>(*this, chunk.tile);
    }
    std::shared_ptr<Kept> kept = found->second;
    kept->cells_left -= taken;
    if (kept->cells_left <= 0) {
        kept_.erase(found);
        list_.hold(kept_.size() * listing_size);
    }
    return kept;
}

}  // namespace muster::formats
