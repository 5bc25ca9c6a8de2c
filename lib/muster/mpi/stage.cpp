#include <muster/mpi/shared_output.hpp>
#include <muster/mpi/stage_supply.hpp>

namespace muster::mpi {
namespace {

// Every stager plans the whole step, and does the tasks in its own region. The root keeps the records, and since its
// frames come first, a directory precedes its tiles.
class RegionOutlet final : public array::FrameOutlet {
public:
    RegionOutlet(Group& group, StageSupply& supply, SharedFrames& file, array::Catalog& catalog)
        : group_(&group), supply_(&supply), file_(&file), catalog_(&catalog) {}

    bool takes(const array::Work& work) override {
        return work.field != nullptr &&
               std::cmp_equal(group_->rank(), wire::owner_of(work.field->assembly.choice().variable,
                                                             work.field->assembly.region().shape(), work.box->origin,
                                                             work.field->assembly.survey().writer, group_->size()));
    }

    void passed(std::uint64_t /*bytes*/) override {
        supply_->note_progress();
        supply_->attend();
    }

    void append(container::SealedFrame frame) override {
        const container::FrameType type = frame.header.type;
        // A commit is written only when all before it has been, so that a killed job leaves none that lies.
        if (type == array::commit_frame) {
            write();
        }
        if (group_->is_root() || type == array::tile_frame || type == array::small_tile_frame) {
            frames_.push_back(std::move(frame));
        }
        if (type == array::commit_frame) {
            write();
        }
    }

    void finish() override { write(); }

private:
    void write() {
        append_array_frames(*group_, *file_, std::exchange(frames_, {}), *catalog_);
        supply_->note_progress();
        file_->flush();
        supply_->note_progress();
        group_->report();
    }

    Group* group_;
    StageSupply* supply_;
    SharedFrames* file_;
    array::Catalog* catalog_;
    std::vector<container::SealedFrame> frames_;
};

}  // namespace

void stage(const Staging& staging, const Context& context, const Stage& options) {
    static_cast<void>(staging.network(Staging::Role::reader));
    Group group(staging.communicator(), context);
    std::optional<StageSupply> supply;
    group.together([&] {
        SharedOutput output(
            group, [&] { return OutputFile::live(options.path, options.overwrite); }, SharedOutput::Kind::live);
        supply.emplace(staging, options.limits, options.on_stall, [&] { group.check(); });
        array::Catalog catalog;
        std::optional<container::Writer> writer;
        if (group.is_root()) {
            writer.emplace(output.file(), container::FileKind::array, 0);
        }
        SharedFrames::write_all(group, output, writer ? &*writer : nullptr, options.writing, [&](SharedFrames& file) {
            RegionOutlet outlet(group, *supply, file, catalog);
            array::merge_live(group.context(), *supply, options.merge, outlet);
        });
        supply.reset();
        if (writer) {
            writer->finish(catalog.finish(), group.context().level);
        }
        output.commit();
    });
}

}  // namespace muster::mpi
