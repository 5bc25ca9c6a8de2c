#pragma once

#include <muster/array/variable.hpp>

namespace muster::array {

struct WriterOptions {
    /// This process, and how many write the job's arrays. With both, a reader notices a lost file.
    std::int64_t rank = 0;
    std::int64_t writers = 0;
    std::vector<Attribute> attributes;
    /// zstd, up to 19; 0 stores raw.
    int level = 1;
    /// For compressing. 1 starts no thread; 0 stands for every CPU that the process may use.
    unsigned threads = 1;
    Overwrite overwrite = Overwrite::no;
};

struct Definition {
    std::string name;
    ElementType type;
    /// Of the whole array; empty for a scalar. Of a local variable's, only the number of axes counts.
    Coords shape;
    std::vector<std::string> axis_names;
    /// Empty, or `bytes_of` the value that stands for "no value".
    Bytes fill;
    std::vector<Attribute> attributes;
    /// Written once, for all steps.
    bool constant = false;
    /// A block for each rank, with no global shape.
    bool local = false;
    /// With `fortran`, every list given for this variable has its fastest axis first. Readers see them reversed.
    Order order = Order::c;
};

class FrameOutlet;

enum class VariableId : std::uint32_t {};

/// Writes one process's share of a job's arrays to a .mar file of its own, in place: a job that is killed leaves every
/// step that it ended. Every writer of a job must begin and end the same steps. From one thread at a time.
class MUSTER_API Writer {
public:
    explicit Writer(const std::string& path, const WriterOptions& options = {});
    /// For muster's own use: frames that go elsewhere than to a file.
    Writer(const std::string& name, std::unique_ptr<FrameOutlet> outlet, const WriterOptions& options);
    Writer(Writer&&) noexcept;
    Writer& operator=(Writer&&) noexcept;
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    /// Without `close`, the file stays unfinished, as after a crash.
    ~Writer();

    [[nodiscard]] VariableId define(const Definition& definition);
    /// Lets the values of a float32 or float64 variable be off by at most `tolerance`, so that they compress further.
    /// Call it right after `define`, with the same tolerance on every rank. See muster-rounding(7).
    void set_tolerance(VariableId variable, double tolerance);
    /// In the place of a tolerance: they are rounded to so many bits of mantissa.
    void set_keepbits(VariableId variable, int bits);
    /// Changes the shape, from the next step in which the variable is put.
    void reshape(VariableId variable, const Coords& shape);

    /// Steps must ascend.
    void begin_step(Step step);
    /// Commits the step and hands it to the operating system.
    void end_step();
    /// Writes the index and syncs the file.
    void close();

    /// Writes a box of the variable; a local variable's has its origin at 0. `values` may change once this returns.
    /// They have `ghost[axis]` further cells on both sides of each axis, which are not written.
    /// A constant may be put outside a step.
    template <class Values>
    void put(VariableId variable, const Box& box, const Values& values, const Coords& ghost = {}) {
        const std::span all(values);
        using T = typename decltype(all)::value_type;
        if constexpr (std::is_same_v<T, std::string>) {
            Bytes elements;
            const ElementType type = pad_strings(all, elements);
            put_elements(variable, box, type, elements, ghost);
        } else {
            put_elements(variable, box, type_of<T>(),
                         {reinterpret_cast<const std::uint8_t*>(all.data()), all.size_bytes()}, ghost);
        }
    }
    template <class T>
    void put_scalar(VariableId variable, const T& value) {
        put(variable, {}, std::span(&value, 1));
    }
    /// For the types that C++ lacks: half, and fixed-width characters.
    void put_elements(VariableId variable, const Box& box, const ElementType& type, ByteView elements,
                      const Coords& ghost = {});

private:
    class Open;
    [[nodiscard]] Open& open() const;

    std::unique_ptr<Open> open_;
};

}  // namespace muster::array
