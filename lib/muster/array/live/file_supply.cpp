#include <muster/array/live/step_supply.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/io/input_list.hpp>
#include <muster/base/threads/backoff.hpp>
#include <muster/container/follower.hpp>

#include <filesystem>
#include <set>

namespace muster::array {
namespace {

using container::Follower;

class FileSupply final : public StepSupply {
public:
    FileSupply(const Context& context, const std::vector<std::string>& paths, std::string output)
        : StepSupply(context), output_(std::move(output)), undecided_(expand_lists(context, paths, output_)) {}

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
    // Any, since a rank that has yet to make its file is of the same job.
    [[nodiscard]] bool any_writer_lives() const { return std::ranges::any_of(feeds_, &Follower::writer_lives); }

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
        feeds_.emplace_back(path, container::FileKind::array, last_array_frame);
        writers_.push_back({.steps = StepBuilder(stores_, feeds_.back().name())});
    }

    bool pull(Follower& feed, Writer& writer) {
        const std::uint64_t before = feed.progress();
        if (writer.state == StepStatus::ready && writer.steps.whole_steps() == 0) {
            const Follower::News news = feed.poll(frame_, [&] {
                decode_at(feed.name(), frame_.ref.offset, [&] {
                    feed.is_pipe() ? writer.steps.add(frame_.header.type, frame_.payload())
                                   : writer.steps.add_from_file(frame_);
                });
                return writer.steps.whole_steps() == 0;
            });
            writer.remark = feed.obstacle();
            if (news == Follower::News::end || news == Follower::News::writer_lost) {
                writer.state = news == Follower::News::end ? StepStatus::ended : StepStatus::writer_lost;
            }
        }
        return feed.progress() > before;
    }

    std::string output_;
    /// Names of which it is not yet known whether they are files or folders.
    std::vector<std::string> undecided_;
    std::vector<std::string> folders_;
    std::set<std::string> known_;
    std::deque<Follower> feeds_;
    container::Frame frame_;
};

}  // namespace

std::unique_ptr<StepSupply> follow_files(const Context& context, const std::vector<std::string>& paths,
                                         const std::string& output) {
    return std::make_unique<FileSupply>(context, paths, output);
}

}  // namespace muster::array
