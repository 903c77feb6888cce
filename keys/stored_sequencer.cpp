// The calls of `Sequencer` that keep its state as a signer keeps its key.

#include "formats/secret_key_format.hpp"
#include "fsig/sequencer.hpp"
#include "fsig/signer.hpp"
#include "keys/store/key_file.hpp"
#include "keys/store/outputs.hpp"
#include "sequencer/api/storage.hpp"
#include "sequencer/engine/state.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;

namespace {

class SequencerFile final : public SequencerStorage {
public:
    SequencerFile(const Path& path, KeyFile::Presence presence)
        : file_(path, presence, SignerOptions{}.lock_wait, "the sequencer") {}

    [[nodiscard]] KeyFile& file() { return file_; }

    void check_usable() const override {
        if (process_ != this_process())
            fail(Errc::key_in_use, "{}: only the process that opened it may use it",
                 file_.path().string());
        if (is_changing_)
            fail(Errc::storage, "{}: an earlier change failed; open it again",
                 file_.path().string());
    }
    void begin_change() override { is_changing_ = true; }
    void replace(ByteView saved) override {
        file_.replace(saved);
        is_changing_ = false;
    }

private:
    KeyFile file_;
    std::uint64_t process_ = this_process();
    bool is_changing_ = false;
};

}  // namespace

void Sequencer::keep_in(const Path& path) {
    if (storage_) fail(Errc::invalid_argument, "this sequencer already has a file");
    // Each level has at most two numbers for each value.
    if ((2 * len() * state_->inputs->levels + 1) * modulus_bytes() + 128 > max_secret_file_bytes)
        fail(Errc::too_large, "the sequencer could outgrow a file's limit of {} MiB",
             max_secret_file_bytes >> 20);
    check_place(path, Overwrite::no);
    auto storage = std::make_unique<SequencerFile>(path, KeyFile::Presence::optional);
    check_place(path, Overwrite::no);  // again, now locked
    storage->replace(save().view());
    storage_ = std::move(storage);
}

Sequencer Sequencer::open(const Definition& definition, const Path& path) {
    auto storage = std::make_unique<SequencerFile>(path, KeyFile::Presence::required);
    const SecretBuffer saved = storage->file().read(path);
    Sequencer opened = with_context(path.native(), [&] { return load(definition, saved.view()); });
    storage->file().erase_unfinished_change();
    opened.storage_ = std::move(storage);
    return opened;
}

}  // namespace fsig
