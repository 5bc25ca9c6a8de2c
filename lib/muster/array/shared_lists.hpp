#pragma once

#include <muster/array/model.hpp>

#include <map>
#include <memory>
#include <mutex>

namespace muster::array {

using SharedVariables = std::shared_ptr<const std::vector<Variable>>;
using SharedSteps = std::shared_ptr<const std::vector<Step>>;

/// Keeps what a job's ranks say alike once, for as long as any of them holds it. Safe on several threads at once.
class MUSTER_INTERNAL SharedLists {
public:
    [[nodiscard]] SharedVariables share(std::vector<Variable> variables);
    [[nodiscard]] SharedSteps share(std::vector<Step> steps);

private:
    std::mutex mutex_;
    /// By their hashes.
    std::map<std::size_t, SharedVariables::weak_type> variables_;
    std::map<std::size_t, SharedSteps::weak_type> steps_;
};

}  // namespace muster::array
