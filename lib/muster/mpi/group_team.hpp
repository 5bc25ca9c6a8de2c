#pragma once

#include <muster/mpi/shared_output.hpp>
#include <muster/operations/conversion.hpp>

namespace muster::mpi {

/// A group's processes, as a conversion sees them.
class GroupTeam final : public operations::Team {
public:
    GroupTeam(Group& group, bool has_local_inputs)
        : Team(group.context()), group_(&group), has_local_inputs_(has_local_inputs) {}

    [[nodiscard]] Group& group() const { return *group_; }
    /// After `open`.
    [[nodiscard]] SharedOutput& output() { return *output_; }

    [[nodiscard]] bool is_root() const override { return group_->is_root(); }
    [[nodiscard]] bool has_local_inputs() const override { return has_local_inputs_; }
    [[nodiscard]] Bytes gather(Bytes own) override {
        Bytes all;
        group_->report();
        group_->gather(std::move(own), [&](int /*process*/, ByteView bytes) { all.append(bytes); });
        return all;
    }
    [[nodiscard]] Bytes broadcast(Bytes bytes) override { return group_->broadcast(std::move(bytes)); }

    void open(const Output& output) override { output_.emplace(*group_, output.open); }
    [[nodiscard]] OutputFile& file() override { return output_->file(); }
    void commit() override { output_->commit(); }

private:
    Group* group_;
    bool has_local_inputs_;
    std::optional<SharedOutput> output_;
};

}  // namespace muster::mpi
