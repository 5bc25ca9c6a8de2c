#pragma once

#include <muster/array/model.hpp>
#include <muster/base/context.hpp>

#include <memory>

namespace muster::array {

class Dataset;
class Source;

/// Elements in C order. Strings are as wide as the longest.
struct MUSTER_API Values {
    ElementType type;
    Coords shape;
    Bytes elements;
    /// Of a local variable's block.
    std::int64_t rank = no_rank;

    /// Throws unless `T` is the element type; that of text is std::string.
    template <class T>
    [[nodiscard]] std::vector<T> as() const {
        std::vector<T> values;
        values.reserve(elements.size() / type.size);
        if constexpr (std::is_same_v<T, std::string>) {
            expect(type.is_text() ? type : string_type);
            for (std::size_t at = 0; at < elements.size(); at += type.size) {
                values.emplace_back(text_of(ByteView(elements).subspan(at, type.size)));
            }
        } else {
            expect(type_of<T>());
            for (std::size_t at = 0; at < elements.size(); at += sizeof(T)) {
                values.push_back(std::is_same_v<T, bool> ? T(elements[at] != 0) : load<T>(&elements[at]));
            }
        }
        return values;
    }
    void expect(const ElementType& wanted) const;
};

/// Reads .mar files: a merged one, or a job's dumps as if they were merged. Safe on several threads at once.
/// Where a call takes a step, any will do for a constant.
class MUSTER_API Reader {
public:
    /// `paths` are as on the command line. By default it starts no thread.
    explicit Reader(const std::vector<std::string>& paths, Context context = {.threads = 1});
    Reader(std::vector<std::unique_ptr<Source>> sources, Context context);
    Reader(Reader&&) noexcept;
    Reader& operator=(Reader&&) noexcept;
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

    [[nodiscard]] const std::vector<Attribute>& attributes() const;
    [[nodiscard]] const std::vector<Variable>& variables() const;
    [[nodiscard]] const Variable& variable(std::string_view name) const;
    [[nodiscard]] std::vector<Step> steps() const;
    /// None for a constant.
    [[nodiscard]] std::vector<Step> steps(std::string_view name) const;
    [[nodiscard]] Coords shape(std::string_view name, Step step) const;

    /// Any box of a global variable. Recorded holes get its fill value. Throws on any other missing cell, and where
    /// the files disagree.
    [[nodiscard]] Values read(std::string_view name, Step step, const Box& box) const;
    [[nodiscard]] Values read(std::string_view name, Step step) const;
    /// The blocks of a local variable, or each rank's value of a scalar, by rank. Throws if a rank is missing.
    [[nodiscard]] std::vector<Values> read_blocks(std::string_view name, Step step) const;

private:
    std::unique_ptr<const Context> context_;
    std::unique_ptr<const Dataset> dataset_;
};

}  // namespace muster::array
