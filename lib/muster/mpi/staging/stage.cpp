#include <muster/base/io/live_output.hpp>
#include <muster/mpi/shared_output.hpp>
#include <muster/mpi/staging/frame_rounds.hpp>
#include <muster/mpi/staging/supply.hpp>

namespace muster::mpi {
namespace {

// Every stager plans the whole step, and does the tasks in its own region. The root keeps the records, and writes
// them first, so that a directory precedes its tiles.
class RegionOutlet final : public array::FrameOutlet, public array::Schedule {
public:
    /// `begin` precedes the first write, and is collective.
    RegionOutlet(Group& group, StageSupply& supply, SharedFrames& file, array::Catalogue& catalogue,
                 std::function<void()> begin)
        : group_(&group),
          supply_(&supply),
          file_(&file),
          catalogue_(&catalogue),
          begin_(std::move(begin)),
          records_(group.context()),
          tiles_(group.context()) {}

    bool takes(const array::Work& work) override {
        return work.field != nullptr &&
               std::cmp_equal(group_->rank(), wire::owner_of(work.field->assembly.choice().variable,
                                                             work.field->assembly.region().shape(), work.box->origin,
                                                             work.field->assembly.joined().writer, group_->size()));
    }

    void passed(std::uint64_t /*bytes*/) override { supply_->attend(); }

    void append(container::SealedFrame frame) override {
        const container::FrameType type = frame.header.type;
        has_variables_ = has_variables_ || type == array::variable_frame;
        // Steps with nothing in them may come of a mistyped name, so the file is not begun for those.
        const bool commits = type == array::commit_frame && has_variables_;
        // Each machine has a cache of its own. A commit follows only what has left them all, so that a crash leaves
        // none that lies, and a follower elsewhere finds the step whole.
        if (commits) {
            write();
            file_->sync();
        }
        if (type == array::tile_frame || type == array::small_tile_frame) {
            tiles_.add(std::move(frame));
        } else if (group_->is_root()) {
            records_.add(std::move(frame));
        }
        if (commits) {
            write();
        }
    }

    void finish() override { write(); }

private:
    void write() {
        if (begin_) {
            std::exchange(begin_, {})();
        }
        struct Rounds {
            std::uint64_t of_records;
            std::uint64_t of_tiles;
        };
        const std::vector<Rounds> all = group_->all_gather(Rounds{records_.rounds(), tiles_.rounds()});
        for (std::uint64_t left = all.front().of_records; left > 0; --left) {
            append_array_frames(*group_, *file_, records_.take(), *catalogue_);
        }
        for (std::uint64_t left = std::ranges::max(all, {}, &Rounds::of_tiles).of_tiles; left > 0; --left) {
            append_array_frames(*group_, *file_, tiles_.take(), *catalogue_);
        }
        file_->flush();
        group_->report();
    }

    Group* group_;
    StageSupply* supply_;
    SharedFrames* file_;
    array::Catalogue* catalogue_;
    std::function<void()> begin_;
    FrameRounds records_;
    FrameRounds tiles_;
    bool has_variables_ = false;
};

LiveOutput claim(const Stage& options) {
    if (options.path == "-" || status_of(options.path).type == FileStatus::Type::other) {
        throw Error(Fault::usage, "staging writes a native file", "give -o FILE.mar");
    }
    return {options.path, options.overwrite};
}

}  // namespace

void stage(const Staging& staging, const Context& context, const Stage& options) {
    const std::shared_ptr<StageLink>& link = staging.link(Staging::Role::reader);
    Group group(staging.communicator(), context);
    std::optional<StageSupply> supply;
    array::Progress progress{.output = options.path};
    try {
        group.together([&] {
            std::optional<LiveOutput> claimed;
            std::optional<OutputFile> output;
            std::optional<container::Writer> writer;
            array::Catalogue catalogue(group.context());
            if (group.is_root()) {
                claimed.emplace(claim(options));
            }
            const auto merge = [&](SharedFrames& file) {
                // The writers are invited only if all stagers are ready.
                group.check();
                supply.emplace(link, options.limits, group);
                RegionOutlet outlet(group, *supply, file, catalogue, [&] {
                    group.check();
                    if (group.is_root()) {
                        writer.emplace(output.emplace(claimed->begin()), container::FileKind::array, 0);
                        output->flush();
                    }
                    file.go_on_from(writer ? writer->place() : container::Place());
                    progress.has_begun = true;
                });
                array::merge_live(group.context(), *supply, options.merge, outlet, progress, &outlet);
            };
            const container::Place end = SharedFrames::write_in_place(group, options.path, options.writing, merge);
            if (writer) {
                writer->skip_to(end);
                writer->finish(catalogue.finish(), group.context().level);
                output->commit();
            }
        });
    } catch (const Error& cause) {
        const Error error = progress.explain(cause);
        link->leave(error.what());
        throw Error(error);
    }
    link->leave(progress.shortfall);
}

}  // namespace muster::mpi
