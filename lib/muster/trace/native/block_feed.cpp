#include <muster/trace/native/block_feed.hpp>

#include <muster/base/fail.hpp>
#include <muster/trace/native/checkpoints.hpp>
#include <muster/trace/native/indexer.hpp>

namespace muster::trace::native {
namespace {

using container::Frame;
using container::FrameRef;
using container::IndexKey;

class ScanningFeed : public BlockFeed {
public:
    ScanningFeed(const File& file, container::Scanner scanner, std::optional<Frame> pending)
        : file_(&file), scanner_(std::move(scanner)), pending_(std::move(pending)) {}

    bool next(Frame& frame) override {
        const auto held = file_->reader().file().hold();
        while (pending_ || file_->scan(scanner_, frame)) {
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
        : file_(&file),
          series_(series),
          window_(window),
          from_(index_key(Table::blocks, series, window.first, 0)),
          done_before_(window.first),
          may_skip_(series == whole_file && !window.ranks.is_all()) {
        if (series == whole_file && !(window.only.is_all() && window.ranks.is_all())) {
            needed_ = std::make_unique<BlockContents>(BlockContents::needed_for(window, file.limits().names));
        }
        if (window.with_open_states) {
            start_at_checkpoint_before(window.first);
        }
    }

    bool next(Frame& frame) override {
        if (may_skip_ && last_read_ >= next_look_) {
            pass_over_silence();
        }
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
        const auto& [ref, last] = found_[taken_++];
        file_->reader().read(ref, block_frame, frame);
        last_read_ = ref.sequence;
        done_before_ = std::max(done_before_, last);
        return true;
    }

private:
    void start_at_checkpoint_before(Time time) {
        from_ = index_key(Table::blocks, series_, earliest_time, 0);
        if (const auto checkpoint = time == earliest_time ? std::nullopt : checkpoints_.last_up_to(time - 1)) {
            resume_at(*checkpoint);
            checkpoint_ = checkpoint->ref;
        }
    }

    void resume_at(const Checkpoint& checkpoint) {
        from_ = index_key(Table::blocks, series_, checkpoint.time, checkpoint.ref.sequence);
        found_.clear();
        taken_ = 0;
        listed_all_ = false;
    }

    // A merged file's blocks hold all ranks, and a rank that says nothing for long must not cost a scan of them.
    void pass_over_silence() {
        const Checkpoints::Silence silence = checkpoints_.silence(done_before_, window_);
        if (silence.until && silence.until->ref.sequence > last_read_) {
            resume_at(*silence.until);
            if (window_.with_open_states && last_read_ == 0) {
                checkpoint_ = silence.until->ref;
            }
        }
        may_skip_ = silence.broken_by.has_value();
        next_look_ = silence.broken_by ? silence.broken_by->ref.sequence : 0;
    }

    void list_more() {
        constexpr std::size_t at_a_time = 128;
        found_.clear();
        taken_ = 0;
        listed_all_ = true;
        file_->index()->scan(
            from_, index_key(Table::blocks, series_, latest_time, last_sequence),
            [&](const IndexKey& key, ByteReader& value) {
                const BlockEntry entry = get_block_entry(value);
                if (wrapping_subtract(key[time_in_key], static_cast<Time>(entry.span)) > window_.last) {
                    return false;
                }
                if (needed_ && !value.at_end() && !needed_->meets(value)) {
                    return true;
                }
                if (found_.size() == at_a_time) {
                    from_ = key;
                    listed_all_ = false;
                    return false;
                }
                found_.emplace_back(entry.ref, key[time_in_key]);
                return true;
            });
    }

    const File* file_;
    Location series_;
    Checkpoints checkpoints_{*file_, series_};
    Window window_;
    std::unique_ptr<const BlockContents> needed_;
    IndexKey from_;
    /// The events before this time have been delivered, or are not wanted.
    Time done_before_;
    bool may_skip_;
    std::uint64_t last_read_ = 0;
    std::uint64_t next_look_ = 0;
    std::optional<FrameRef> checkpoint_;
    std::vector<std::pair<FrameRef, Time>> found_;
    std::size_t taken_ = 0;
    bool listed_all_ = false;
};

}  // namespace

std::unique_ptr<BlockFeed> scan_blocks(const File& file, container::Scanner scanner, std::optional<Frame> pending) {
    return std::make_unique<ScanningFeed>(file, std::move(scanner), std::move(pending));
}

std::unique_ptr<BlockFeed> seek_blocks(const File& file, Location series, const Window& window) {
    return std::make_unique<SeekingFeed>(file, series, window);
}

}  // namespace muster::trace::native
