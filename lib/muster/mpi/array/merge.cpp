#include <muster/mpi/conversion.hpp>

#include <muster/array/native/sink.hpp>
#include <muster/formats/array/gridded/write/sink.hpp>
#include <muster/mpi/array/chunk_relay.hpp>
#include <muster/mpi/group_team.hpp>
#include <muster/mpi/inputs.hpp>
#include <muster/operations/array_merge.hpp>

namespace muster::mpi {
namespace {

// Gives each process in turn a run of tasks, so that in each round its frames are one stretch of the file.
class Turns {
public:
    Turns(int processes, std::uint64_t share) : processes_(processes), share_(share) {}

    [[nodiscard]] int owner() const { return owner_; }

    /// Each process gets to this point at another part of its turn.
    [[nodiscard]] bool is_time_to_write() const { return load_ >= share_ / processes_ * owner_; }

    /// Returns whether that ends a round.
    bool add_task(std::uint64_t bytes) {
        constexpr std::uint64_t overhead = 2048;
        if (load_ += std::min(bytes, share_) + overhead; load_ < share_) {
            return false;
        }
        load_ = 0;
        owner_ = (owner_ + 1) % processes_;
        return owner_ == 0;
    }

private:
    int processes_;
    std::uint64_t share_;
    int owner_ = 0;
    std::uint64_t load_ = 0;
};

// Every process plans the whole merge, and so comes upon every record; it keeps those that fall in its turn.
class SharedOutlet final : public array::FrameOutlet, public array::Schedule {
public:
    SharedOutlet(Group& group, SharedFrames& file, array::Catalogue& catalogue)
        : group_(&group),
          file_(&file),
          catalogue_(&catalogue),
          planned_(group.size(), batch_bytes(within_task(group.context()), {.least = 1, .best = 1U << 23U})),
          done_(planned_) {}

    bool takes(const array::Work& work) override {
        const bool is_ours = planned_.owner() == group_->rank();
        planned_.add_task(work.bytes);
        return is_ours;
    }

    void passed(std::uint64_t bytes) override {
        // Writing all at once would leave the file system idle while all compute, and the other way round.
        if (done_.owner() == group_->rank() && done_.is_time_to_write()) {
            file_->flush();
        }
        if (done_.add_task(bytes)) {
            end_round();
        }
    }

    void append(container::SealedFrame frame) override {
        if (done_.owner() == group_->rank()) {
            frames_.push_back(std::move(frame));
        }
    }

    void finish() override { end_round(); }

private:
    void end_round() { append_array_frames(*group_, *file_, std::exchange(frames_, {}), *catalogue_); }

    Group* group_;
    SharedFrames* file_;
    array::Catalogue* catalogue_;
    Turns planned_;
    Turns done_;
    std::vector<container::SealedFrame> frames_;
};

void write_native(Group& group, const array::Delivery& delivery, Writing writing, SharedOutput& output) {
    array::Catalogue catalogue(group.context());
    std::optional<container::Writer> writer;
    if (group.is_root()) {
        writer.emplace(output.file(), container::FileKind::array, 0);
    }
    SharedFrames::write_all(group, output, writer ? &*writer : nullptr, writing, [&](SharedFrames& file) {
        auto outlet = std::make_unique<SharedOutlet>(group, file, catalogue);
        array::Schedule* schedule = outlet.get();
        array::copy_shared(delivery, *array::create_native_for(group.context(), std::move(outlet)), schedule);
    });
    if (writer) {
        writer->finish(catalogue.finish(), group.context().level);
    }
}

void write_gridded(Group& group, const array::Delivery& delivery, formats::CreateArrayStore& create_store,
                   SharedOutput& output) {
    const formats::gridded::Site site{
        .output = group.is_root() ? &output.file() : nullptr, .name = output.name(), .temporary = output.temporary()};
    ChunkRelay::run(group, output, [&](formats::gridded::Relay& relay) {
        copy_together(delivery, site, create_store(group.context(), site), relay);
    });
}

class SharedConversion final : public operations::ArrayConversion {
public:
    SharedConversion(GroupTeam& team, const operations::ArrayMerge& common, const ArrayMerge& merge,
                     const Output& output)
        : ArrayConversion(team, common, output), team_(&team), merge_(&merge), output_(&output) {}

protected:
    void write_values(const array::Delivery& delivery) override {
        if (formats::CreateArrayStore* create_store = formats::as_array_format(*output_->format).create_store) {
            write_gridded(team_->group(), delivery, *create_store, team_->output());
        } else if (is_native(*output_->format) && !team_->output().temporary().empty()) {
            write_native(team_->group(), delivery, merge_->writing, team_->output());
        } else {
            team_->context().note("many processes cannot write this output together, so one does it all");
            ArrayConversion::write_values(delivery);
        }
    }

    [[nodiscard]] std::vector<Input> list() override {
        return list_for_all(team_->group(), merge_->inputs, output_->path);
    }

private:
    GroupTeam* team_;
    const ArrayMerge* merge_;
    const Output* output_;
};

}  // namespace

Traffic merge_arrays(MPI_Comm communicator, const Context& context, const ArrayMerge& merge, const Output& output,
                     const std::optional<array::Reduction>& reduction) {
    operations::Audit audit(context);
    Group group(communicator, audit.context());
    group.together([&] {
        const operations::ArrayMerge common{.inputs = merge.inputs,
                                            .options = merge.options,
                                            .request = merge.request,
                                            .layout = merge.layout,
                                            .reduction = reduction};
        GroupTeam team(group, false);
        SharedConversion conversion(team, common, merge, output);
        operations::convert(team, audit, conversion, output);
    });
    return {.bytes_sent = group.bytes_sent};
}

Traffic merge_arrays(MPI_Comm communicator, const Context& context, const ArrayMerge& merge,
                     const Destination& destination, Afterwards afterwards) {
    return merge_arrays(communicator, context, merge, output_for(formats::Half::array, destination, afterwards));
}

}  // namespace muster::mpi
