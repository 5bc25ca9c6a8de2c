#include <muster/trace/native/block_feed.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/native/indexer.hpp>

namespace muster::trace::native {
namespace {

using container::Frame;
using container::FrameRef;
using container::IndexKey;

class ScanningFeed : public BlockFeed {
public:
    ScanningFeed(const File& file, container::Scanner scanner, std::optional<Frame> pending)
        : file_(&file), scanner_(scanner), pending_(std::move(pending)) {}

    bool next(Frame& frame) override {
        const auto held = file_->reader().file().hold();
        while (pending_ || scanner_.next(frame)) {
            if (pending_) {
                frame = *std::exchange(pending_, std::nullopt);
            }
            if (frame.header.type == block_frame) {
                return true;
            }
        }
        return false;
    }

private:
    const File* file_;
    container::Scanner scanner_;
    std::optional<Frame> pending_;
};

class SeekingFeed : public BlockFeed {
public:
    SeekingFeed(const File& file, Location series, const Window& window)
        : file_(&file), series_(series), last_(window.last), from_(index_key(Table::blocks, series, window.first, 0)) {
        if (window.with_open_states) {
            start_at_checkpoint_before(window.first);
        }
    }

    bool next(Frame& frame) override {
        if (checkpoint_) {
            file_->reader().read(*std::exchange(checkpoint_, std::nullopt), checkpoint_frame, frame);
            return true;
        }
        if (taken_ == found_.size() && !listed_all_) {
            list_more();
        }
        if (taken_ == found_.size()) {
            return false;
        }
        file_->reader().read(found_[taken_++], block_frame, frame);
        return true;
    }

private:
    void start_at_checkpoint_before(Time time) {
        from_ = index_key(Table::blocks, series_, earliest_time, 0);
        if (time == earliest_time) {
            return;
        }
        file_->index()->scan_backward(index_key(Table::checkpoints, series_, earliest_time, 0),
                                      index_key(Table::checkpoints, series_, time - 1, last_sequence),
                                      [&](const IndexKey& key, ByteReader& value) {
                                          checkpoint_ = container::get_frame_ref(value);
                                          from_ = index_key(Table::blocks, series_, key[time_in_key],
                                                            checkpoint_->sequence);
                                          return false;
                                      });
    }

    void list_more() {
        constexpr std::size_t at_a_time = 128;
        found_.clear();
        taken_ = 0;
        listed_all_ = true;
        file_->index()->scan(from_, index_key(Table::blocks, series_, latest_time, last_sequence),
                             [&](const IndexKey& key, ByteReader& value) {
                                 const BlockEntry entry = get_block_entry(value);
                                 if (wrapping_subtract(key[time_in_key], static_cast<Time>(entry.span)) > last_) {
                                     return false;
                                 }
                                 if (found_.size() == at_a_time) {
                                     from_ = key;
                                     listed_all_ = false;
                                     return false;
                                 }
                                 found_.push_back(entry.ref);
                                 return true;
                             });
    }

    const File* file_;
    Location series_;
    Time last_;
    IndexKey from_;
    std::optional<FrameRef> checkpoint_;
    std::vector<FrameRef> found_;
    std::size_t taken_ = 0;
    bool listed_all_ = false;
};

}  // namespace

std::unique_ptr<BlockFeed> scan_blocks(const File& file, container::Scanner scanner, std::optional<Frame> pending) {
    return std::make_unique<ScanningFeed>(file, scanner, std::move(pending));
}

std::unique_ptr<BlockFeed> seek_blocks(const File& file, Location series, const Window& window) {
    return std::make_unique<SeekingFeed>(file, series, window);
}

}  // namespace muster::trace::native
