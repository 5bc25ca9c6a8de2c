#pragma once

#include <muster/formats/array_formats.hpp>

namespace muster::array {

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
        if constexpr (std::is_same_v<T, std::string>) {
            return texts();
        } else if constexpr (std::is_same_v<T, bool>) {
            expect(type_of<T>());
            return std::vector<bool>(elements.begin(), elements.end());
        } else {
            expect(type_of<T>());
            std::vector<T> values(elements.size() / sizeof(T));
            std::ranges::copy(elements, reinterpret_cast<std::uint8_t*>(values.data()));
            return values;
        }
    }

private:
    void expect(const ElementType& wanted) const;
    [[nodiscard]] std::vector<std::string> texts() const;
};

/// Reads files of any array format: a merged one, or a job's pieces as if they were merged. It remembers where the
/// pieces of its latest variables lie, and the tiles that it has decoded in part, within the context's memory; so many
/// small reads cost about what one large one does. Safe on several threads at once.
/// Where a call takes a step, any will do for a constant.
class MUSTER_API Reader {
public:
    /// `paths` are as on the command line, and `options` place the pieces that do not say where they belong.
    /// By default it starts no thread.
    explicit Reader(const std::vector<std::string>& paths, const Context& context = {.threads = 1},
                    const formats::ArrayInputOptions& options = {});
    explicit Reader(Dataset dataset);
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
    /// Whether the variable has values at this step.
    [[nodiscard]] bool has_values(std::string_view name, Step step) const;
    [[nodiscard]] Coords shape(std::string_view name, Step step) const;

    /// Any box of a global variable. With `strides`, it is `box.shape` cells that lie so far apart, from `box.origin`
    /// on; a negative stride goes backwards. Holes get the value that the options give, or else the fill value if they
    /// are recorded or the options are partial. Throws on any other missing cell, and where the files disagree.
    [[nodiscard]] Values read(std::string_view name, Step step, const Box& box, const Coords& strides = {}) const;
    [[nodiscard]] Values read(std::string_view name, Step step) const;

    /// The same into `values`, such as a vector or a span, which has the variable's type and room for all the cells.
    /// A read that fails may have changed them.
    template <class Range>
    void read_into(Range&& values, std::string_view name, Step step, const Box& box, const Coords& strides = {}) const {
        const std::span all(values);
        read_elements({reinterpret_cast<std::uint8_t*>(all.data()), all.size_bytes()},
                      type_of<typename decltype(all)::element_type>(), name, step, box, strides);
    }
    /// For the types that C++ lacks. Strings are padded with NULs to `type.size`, which must hold the longest.
    void read_elements(ByteSpan elements, const ElementType& type, std::string_view name, Step step, const Box& box,
                       const Coords& strides = {}) const;

    /// The blocks of a local variable, or each rank's value of a scalar, by rank. Throws if a rank is missing.
    [[nodiscard]] std::vector<Values> read_blocks(std::string_view name, Step step) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace muster::array
