#include <muster/array/join/join.hpp>

namespace muster::array {

Dataset join_sources(const Context& context, const OpenSources& open, JoinOptions options) {
    return Dataset(std::make_shared<const Join>(context, open, std::move(options)));
}

const Context& Dataset::context() const { return join_->context(); }

std::string Dataset::name() const { return join_->name(); }

const std::vector<Attribute>& Dataset::attributes() const { return join_->attributes(); }

const std::vector<Variable>& Dataset::variables() const { return join_->variables(); }

std::optional<std::size_t> Dataset::find(std::string_view name) const { return join_->find(name); }

std::vector<Step> Dataset::steps() const { return join_->steps(); }

std::vector<Step> Dataset::steps_of(std::size_t variable) const { return join_->steps_of(variable); }

}  // namespace muster::array
