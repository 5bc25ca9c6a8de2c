#pragma once

#include <muster/base.hpp>

#include <map>

namespace muster::formats {

/// Counts what a sink does not write as it is, to tell `Context::omit` of each kind once.
class MUSTER_INTERNAL Omissions {
public:
    Omissions(const Context& context, std::string file, std::string_view format)
        : context_(&context), file_(std::move(file)), format_(format) {}

    /// Details that the format has no place for. `what` is a literal, in the plural.
    void drop(std::string_view what, std::uint64_t count = 1);
    /// `owner` is the path of an array or a group; "" stands for the file.
    void drop_attribute(std::string_view owner, std::string_view name);
    /// Data that the format cannot hold, and that is changed or left out.
    struct Misfit {
        /// A literal, in the plural.
        std::string_view what;
        /// What `--lossy` does with them, as in "they are ...".
        std::string_view remedy = "left out";
    };
    /// Throws, unless the context is lossy. `place` then says where the first is, as in "on rank 3".
    void alter(const Misfit& misfit, const std::function<std::string()>& place);

    void report() const;

private:
    const Context* context_;
    std::string file_;
    std::string_view format_;
    std::map<std::pair<std::string_view, std::string_view>, std::uint64_t> misfits_;
    std::map<std::string_view, std::uint64_t> details_;
    std::uint64_t attributes_ = 0;
    std::string first_attribute_;
};

}  // namespace muster::formats
