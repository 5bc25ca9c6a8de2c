#include <muster/array/live/step_supply.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/input_list.hpp>
#include <muster/base/threads/backoff.hpp>
#include <muster/container/follower.hpp>

#include <fcntl.h>

#include <filesystem>
#include <set>

namespace muster::array {
namespace {

using container::Follower;

// Reads the frame again, so that no step has to fit in memory.
TileKeeper keep_in(std::function<Bytes()> read, const std::string& name, const container::Frame& frame) {
    return [read = std::move(read), name, header = frame.header, offset = frame.ref.offset] {
        auto payload = std::make_shared<const Bytes>(read());
        decode_at(name, offset, [&] { check_payload(header, *payload); });
        return payload;
    };
}

Bytes read_part(const Descriptor& file, std::uint64_t offset, std::size_t size) {
    Bytes bytes(size);
    bytes.resize(file.read_at(offset, bytes));
    return bytes;
}

class FileSupply final : public StepSupply {
public:
    FileSupply(const Context& context, const std::vector<std::string>& paths, std::string output)
        : tmpdir_(context.tmpdir),
          memory_(context.memory / 4),
          output_(std::move(output)),
          undecided_(expand_lists(context, paths, output_)) {}

    StepStatus wait(Timeout timeout) override {
        for (Backoff backoff(timeout);; backoff.pause()) {
            bool has_news = false;
            for (std::size_t i = 0; i < feeds_.size(); ++i) {
                has_news = pull(feeds_[i], writers_[i]) || has_news;
            }
            const StepStatus found = status();
            // Before any answer, or a file that has come meanwhile would be missed.
            const bool has_new_files = find_files();
            if (!has_new_files && found != StepStatus::not_yet && undecided_.empty()) {
                return found;
            }
            if (has_new_files || has_news) {
                backoff.reset();
            } else if (backoff.has_run_out([this] { return any_writer_lives(); })) {
                holdup_ = undecided_.empty() ? holdup_ : undecided_.front() + ": has not appeared";
                return StepStatus::not_yet;
            }
        }
    }

private:
    struct Feed {
        Follower follower;
        /// For the tiles of a pipe's present step that outgrow the memory.
        std::shared_ptr<Descriptor> spool;
        std::uint64_t step_bytes = 0;
        std::uint64_t spooled = 0;
    };

    // Any, since a rank that has yet to make its file is of the same job.
    [[nodiscard]] bool any_writer_lives() const {
        return std::ranges::any_of(feeds_, [](const Feed& feed) { return feed.follower.writer_lives(); });
    }

    bool find_files() {
        const std::size_t before = feeds_.size();
        std::erase_if(undecided_, [&](const std::string& path) {
            const FileStatus::Type type = path == "-" ? FileStatus::Type::other : status_of(path).type;
            if (type == FileStatus::Type::directory) {
                folders_.push_back(path);
                may_grow_ = true;
            } else if (type != FileStatus::Type::missing) {
                add_file(path, true);
            }
            return type != FileStatus::Type::missing;
        });
        for (const std::string& folder : folders_) {
            std::vector<std::string> fresh;
            for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
                if (entry.path().extension() == ".mar" && !known_.contains(entry.path()) &&
                    !entry.path().filename().native().starts_with('.')) {
                    fresh.push_back(entry.path());
                }
            }
            std::ranges::sort(fresh, naturally_before);
            std::ranges::for_each(fresh, [&](const std::string& path) { add_file(path, false); });
        }
        return feeds_.size() > before;
    }

    void add_file(const std::string& path, bool is_named) {
        known_.insert(path);
        if (path != "-" && !output_.empty() && status_of(path).identity == status_of(output_).identity) {
            if (is_named) {
                fail(Fault::usage, "{}: is both an input and the output", path);
            }
            return;
        }
        feeds_.push_back({.follower = Follower(path, container::FileKind::array, commit_frame)});
        writers_.push_back({.steps = StepBuilder(feeds_.back().follower.name())});
    }

    bool pull(Feed& feed, Writer& writer) {
        const std::uint64_t before = feed.follower.progress();
        while (writer.state == StepStatus::ready && writer.steps.whole_steps() == 0) {
            const Follower::News news = feed.follower.poll(frame_);
            writer.remark = feed.follower.obstacle();
            if (news == Follower::News::nothing) {
                break;
            }
            if (news != Follower::News::frame) {
                writer.state = news == Follower::News::end ? StepStatus::ended : StepStatus::writer_lost;
                break;
            }
            decode_at(feed.follower.name(), frame_.ref.offset,
                      [&] { writer.steps.add(frame_.header.type, frame_.payload(), keeper_for(feed)); });
            if (frame_.header.type == commit_frame) {
                feed.spool.reset();
                feed.step_bytes = feed.spooled = 0;
            }
        }
        return feed.follower.progress() > before;
    }

    TileKeeper keeper_for(Feed& feed) const {
        const std::string& name = feed.follower.name();
        const std::size_t size = frame_.ref.payload_size;
        const bool is_large = frame_.header.type == tile_frame;
        if (is_large && !feed.follower.is_pipe()) {
            return keep_in(
                [name, size, at = frame_.ref.end() - size] {
                    return read_part(Descriptor::open(name, O_RDONLY, name), at, size);
                },
                name, frame_);
        }
        feed.step_bytes += is_large ? size : 0;
        if (!is_large || feed.step_bytes <= memory_ / feeds_.size()) {
            return [payload = std::make_shared<const Bytes>(frame_.payload())] { return payload; };
        }
        if (!feed.spool) {
            feed.spool = std::make_shared<Descriptor>(Descriptor::scratch(tmpdir_));
        }
        feed.spool->write(frame_.payload());
        return keep_in([spool = feed.spool, size,
                        at = std::exchange(feed.spooled, feed.spooled + size)] { return read_part(*spool, at, size); },
                       name, frame_);
    }

    std::string tmpdir_;
    std::uint64_t memory_;
    std::string output_;
    /// Names of which it is not yet known whether they are files or folders.
    std::vector<std::string> undecided_;
    std::vector<std::string> folders_;
    std::set<std::string> known_;
    std::deque<Feed> feeds_;
    container::Frame frame_;
};

}  // namespace

std::unique_ptr<StepSupply> follow_files(const Context& context, const std::vector<std::string>& paths,
                                         const std::string& output) {
    return std::make_unique<FileSupply>(context, paths, output);
}

}  // namespace muster::array
