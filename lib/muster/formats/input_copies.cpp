#include <muster/formats/input_copies.hpp>

#include <muster/base/io/input_file.hpp>
#include <muster/base/memory/store.hpp>

namespace muster::formats {
namespace {

class BudgetedCopies final : public CopyStore {
public:
    explicit BudgetedCopies(const Context& context) : store_(context) {}

    [[nodiscard]] std::uint64_t append(ByteView bytes) override { return store_.append(bytes).offset; }
    void overwrite(std::uint64_t offset, ByteView bytes) override { store_.overwrite(offset, bytes); }
    void read(std::uint64_t offset, ByteSpan into) const override { store_.read(offset, into); }

private:
    Store store_;
};

}  // namespace

void share_copies(const Context& context, std::span<const Input> inputs) {
    // One file by itself stays open, and a command may take any number in turn.
    if (inputs.size() > 1) {
        const std::shared_ptr<CopyStore> store = std::make_shared<BudgetedCopies>(context);
        std::ranges::for_each(inputs, [&](const Input& input) { input.file->keep_copies_in(store); });
    }
}

}  // namespace muster::formats
