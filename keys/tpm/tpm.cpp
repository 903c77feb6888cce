#include "keys/tpm/tpm.hpp"

#include <chrono>
#include <cstdlib>
#include <map>
#include <thread>

#include "keys/tpm/tss.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/hash.hpp"
#include "src/secret/scrub.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

constexpr ESYS_TR no_session = ESYS_TR_NONE;
constexpr TPMA_NV index_attributes =
    TPMA_NV_AUTHREAD | TPMA_NV_AUTHWRITE | TPMA_NV_WRITEALL | TPMA_NV_NO_DA;
/// An index's policy is this and its store's name. No attribute lets a policy do anything.
constexpr std::string_view index_label = "fsig ratchet v1\n";

constexpr std::chrono::seconds longest_wait_for_memory{3};
constexpr std::chrono::milliseconds longest_wait_for_a_slot{250};

/// Something that tpm2-tss has allocated for us.
struct WipeAndFree {
    template <class T>
    void operator()(T* given) const {
        sodium_memzero(given, sizeof(T));
        std::free(given);  // NOLINT(*-no-malloc)
    }
};
template <class T>
using Given = std::unique_ptr<T, WipeAndFree>;

template <class Sized>
Sized sized(ByteView bytes) {
    Sized out{};
    out.size = static_cast<UINT16>(bytes.size());
    std::ranges::copy(bytes, &out.buffer[0]);
    return out;
}

/// The code without the number of the handle, session or parameter that it is about.
TSS2_RC bare(TSS2_RC code) {
    const TSS2_RC layer = code & TSS2_RC_LAYER_MASK;
    if (layer != TSS2_TPM_RC_LAYER && layer != TSS2_RESMGR_TPM_RC_LAYER) return code;
    return code & ((code & TPM2_RC_FMT1) != 0 ? TPM2_RC_FMT1 | 0x3F : 0xFFF);
}

void check_tpm(TSS2_RC code, const char* action) {
    if (code == TSS2_RC_SUCCESS) return;
    if (bare(code) == TPM2_RC_NV_SPACE) fail(Errc::storage, "the TPM has no room left");
    if (bare(code) == TPM2_RC_NV_RATE) fail(Errc::storage, "the TPM is limiting its writes");
    if ((code & TSS2_RC_LAYER_MASK) == TSS2_TCTI_RC_LAYER)
        fail(Errc::storage, "the TPM does not answer ({})", tss().Tss2_RC_Decode(code));
    fail(Errc::storage, "the TPM could not {} ({})", action, tss().Tss2_RC_Decode(code));
}

void check_as_owner(TSS2_RC code, const char* action) {
    if (bare(code) == TPM2_RC_BAD_AUTH)
        fail(Errc::storage, "the TPM has an owner password, and fsig can use it only without one");
    check_tpm(code, action);
}

Bytes policy_of(const StoreId& store) {
    return Writer().bytes(bytes_of(index_label)).bytes(store).take();
}

/// The hash in an index's name, which covers its whole public area.
Digest name_of(const NvIndex& index, TPMA_NV attributes) {
    const Bytes policy = policy_of(index.store);
    Writer area;
    area.u32(index.handle).u16(TPM2_ALG_SHA256).u32(attributes);
    return sha256({area.u16(policy.size()).bytes(policy).u16(NvIndex::size_bytes).view()});
}

/// The TCG's template for a storage key on P-256, which every TPM for a PC can make quickly.
TPM2B_PUBLIC storage_key_template() {
    TPM2B_PUBLIC key{};
    key.publicArea.type = TPM2_ALG_ECC;
    key.publicArea.nameAlg = TPM2_ALG_SHA256;
    key.publicArea.objectAttributes =
        TPMA_OBJECT_FIXEDTPM | TPMA_OBJECT_FIXEDPARENT | TPMA_OBJECT_SENSITIVEDATAORIGIN |
        TPMA_OBJECT_USERWITHAUTH | TPMA_OBJECT_NODA | TPMA_OBJECT_RESTRICTED | TPMA_OBJECT_DECRYPT;
    TPMS_ECC_PARMS& curve = key.publicArea.parameters.eccDetail;
    curve.symmetric = {TPM2_ALG_AES, {.aes = 128}, {.aes = TPM2_ALG_CFB}};
    curve.scheme.scheme = TPM2_ALG_NULL;
    curve.curveID = TPM2_ECC_NIST_P256;
    curve.kdf.scheme = TPM2_ALG_NULL;
    return key;
}

}  // namespace

class Tpm::Conversation {
public:
    /// An index as it was found. `object` is set only if the index is the store's own.
    struct Found {
        std::optional<ESYS_TR> object;
        bool is_written = false;
    };

    explicit Conversation(std::string connection) : connection_(std::move(connection)) {}
    Conversation(const Conversation&) = delete;
    Conversation& operator=(const Conversation&) = delete;

    ~Conversation() {
        if (context_ != nullptr) {
            flush(session_);
            flush(primary_);
            // Its buffer for commands has held the secrets in the clear, and it would not wipe it.
            const std::size_t size = tss_.Tss2_Sys_GetContextSize(0);
            sodium_memzero(system(), size);
            tss_.Tss2_Sys_Initialize(system(), size, link_, nullptr);
            tss_.Esys_Finalize(&context_);
        }
        if (link_ != nullptr) tss_.Tss2_TctiLdr_Finalize(&link_);
        scrub();
    }

    /// Calls a function of tpm2-tss that sends one command, and again while the TPM asks us to
    /// wait.
    template <class Function, class... Arguments>
    TSS2_RC send(Function Tss::*function, Arguments... arguments) {
        const auto began = std::chrono::steady_clock::now();
        for (std::chrono::milliseconds pause(10);; pause *= 2) {
            const TSS2_RC code = (tss_.*function)(context_, arguments...);
            const auto waited = std::chrono::steady_clock::now() - began;
            const TSS2_RC kind = bare(code);
            if (kind == TPM2_RC_OBJECT_MEMORY || kind == TPM2_RC_SESSION_MEMORY) {
                if (waited > longest_wait_for_a_slot && !is_managed()) flush_leftovers(kind);
            } else if (kind != TPM2_RC_NV_RATE && kind != TPM2_RC_NV_UNAVAILABLE &&
                       kind != TPM2_RC_SESSION_HANDLES) {
                return code;
            }
            if (waited + pause > longest_wait_for_memory) return code;
            std::this_thread::sleep_for(pause);
        }
    }

    void begin() {
        if (tss_.Tss2_TctiLdr_Initialize(connection_.c_str(), &link_) != TSS2_RC_SUCCESS) {
            link_ = nullptr;
            fail(Errc::storage, "no TPM answers at {}", connection_);
        }
        check_tpm(tss_.Esys_Initialize(&context_, link_, nullptr), "start");
        check_as_owner(make_primary(ESYS_TR_RH_OWNER, primary_), "make its storage key");
        storage_key = name_hash(primary_);
        const TPMT_SYM_DEF cipher{TPM2_ALG_AES, {.aes = 128}, {.aes = TPM2_ALG_CFB}};
        check_tpm(send(&Tss::Esys_StartAuthSession, primary_, ESYS_TR_NONE, no_session, no_session,
                       no_session, nullptr, TPM2_SE_HMAC, &cipher, TPM2_ALG_SHA256, &session_),
                  "start a session");
        flush(primary_);
    }

    TSS2_RC make_primary(ESYS_TR hierarchy, ESYS_TR& key) {
        const TPM2B_SENSITIVE_CREATE no_secret{};
        const TPM2B_PUBLIC shape = storage_key_template();
        const TPM2B_DATA no_data{};
        const TPML_PCR_SELECTION no_registers{};
        return send(&Tss::Esys_CreatePrimary, hierarchy, ESYS_TR_PASSWORD, no_session, no_session,
                    &no_secret, &shape, &no_data, &no_registers, &key, nullptr, nullptr, nullptr,
                    nullptr);
    }

    /// tpm2-tss has checked a key's name against its public area, and puts an index's name into the
    /// HMAC of every command.
    Digest name_hash(ESYS_TR object) {
        TPM2B_NAME* name = nullptr;
        check_tpm(tss_.Esys_TR_GetName(context_, object, &name), "name an object");
        const Given<TPM2B_NAME> held(name);
        Digest hash{};
        std::copy_n(&name->name[2], hash.size(), hash.begin());
        return hash;
    }

    void flush(ESYS_TR& object) {
        if (object != ESYS_TR_NONE)
            tss_.Esys_FlushContext(context_, std::exchange(object, ESYS_TR_NONE));
    }

    /// The session, for a command whose secret goes to the TPM (`TPMA_SESSION_DECRYPT`) or comes
    /// from it (`TPMA_SESSION_ENCRYPT`).
    ESYS_TR session(TPMA_SESSION direction) {
        check_tpm(tss_.Esys_TRSess_SetAttributes(context_, session_,
                                                 TPMA_SESSION_CONTINUESESSION | direction, 0xFF),
                  "encrypt a session");
        return session_;
    }

    std::vector<std::uint32_t> handles(std::uint32_t first, std::uint32_t count) {
        TPMS_CAPABILITY_DATA* data = nullptr;
        TPMI_YES_NO more = 0;
        check_tpm(tss_.Esys_GetCapability(context_, no_session, no_session, no_session,
                                          TPM2_CAP_HANDLES, first, count, &more, &data),
                  "list what it holds");
        const Given<TPMS_CAPABILITY_DATA> held(data);
        const std::span all(&data->data.handles.handle[0], data->data.handles.count);
        return {all.begin(), all.end()};
    }

    std::optional<ESYS_TR> object_at(std::uint32_t handle) {
        ESYS_TR object = ESYS_TR_NONE;
        const TSS2_RC code =
            send(&Tss::Esys_TR_FromTPMPublic, handle, no_session, no_session, no_session, &object);
        if (bare(code) == TPM2_RC_HANDLE) return std::nullopt;
        check_tpm(code, "describe an index");
        return object;
    }

    /// Trying our password on another program's index could lock the whole TPM out.
    Found& find(const NvIndex& index) {
        const std::pair place(index.handle, index.store);
        if (const auto known = found_.find(place); known != found_.end()) return known->second;
        Found found;
        if (const auto object = object_at(index.handle)) {
            const Digest name = name_hash(*object);
            found.is_written = name == name_of(index, index_attributes | TPMA_NV_WRITTEN);
            if (found.is_written || name == name_of(index, index_attributes)) found.object = object;
        }
        if (found.object) {
            const auto password = sized<TPM2B_AUTH>(index.password);
            check_tpm(tss_.Esys_TR_SetAuth(context_, *found.object, &password), "take a password");
        }
        return found_[place] = found;
    }

    Digest storage_key{};

private:
    [[nodiscard]] TSS2_SYS_CONTEXT* system() const {
        TSS2_SYS_CONTEXT* inner = nullptr;
        tss_.Esys_GetSysContext(context_, &inner);
        return inner;
    }

    [[nodiscard]] bool is_managed() const {
        return connection_.find("tpmrm") != std::string::npos || connection_.starts_with("tabrmd");
    }

    /// Without a resource manager, a killed program leaves its keys and sessions in the TPM's few
    /// slots.
    void flush_leftovers(TSS2_RC lack) {
        const std::uint32_t kind =
            lack == TPM2_RC_OBJECT_MEMORY ? TPM2_HT_TRANSIENT : TPM2_HT_LOADED_SESSION;
        for (const std::uint32_t handle : handles(kind << TPM2_HR_SHIFT, 16))
            tss_.Tss2_Sys_FlushContext(system(), handle);
    }

    std::string connection_;
    const Tss& tss_ = tss();
    TSS2_TCTI_CONTEXT* link_ = nullptr;
    ESYS_CONTEXT* context_ = nullptr;
    ESYS_TR primary_ = ESYS_TR_NONE;
    ESYS_TR session_ = ESYS_TR_NONE;
    std::map<std::pair<std::uint32_t, StoreId>, Found> found_;
};

Tpm::Tpm() : talk_(std::make_unique<Conversation>(tpm_connection())) {
    talk_->begin();
}

Tpm::~Tpm() = default;

Digest Tpm::storage_key() const {
    return talk_->storage_key;
}

Digest Tpm::endorsement_key() {
    ESYS_TR key = ESYS_TR_NONE;
    if (talk_->make_primary(ESYS_TR_RH_ENDORSEMENT, key) != TSS2_RC_SUCCESS) return {};
    const Digest name = talk_->name_hash(key);
    talk_->flush(key);
    return name;
}

std::vector<std::uint32_t> Tpm::indices(std::uint32_t first, std::uint32_t count) {
    std::vector<std::uint32_t> found = talk_->handles(first, count);
    std::erase_if(found, [&](std::uint32_t handle) { return handle - first >= count; });
    return found;
}

std::optional<StoreId> Tpm::store_of(std::uint32_t handle) {
    const auto object = talk_->object_at(handle);
    if (!object) return std::nullopt;
    TPM2B_NV_PUBLIC* area = nullptr;
    check_tpm(talk_->send(&Tss::Esys_NV_ReadPublic, *object, no_session, no_session, no_session,
                          &area, nullptr),
              "describe an index");
    const Given<TPM2B_NV_PUBLIC> held(area);
    const ByteView policy(&area->nvPublic.authPolicy.buffer[0], area->nvPublic.authPolicy.size);
    if (policy.size() != sizeof(Digest) || !text_of(policy).starts_with(index_label))
        return std::nullopt;
    return Reader(policy.subspan(index_label.size())).array<sizeof(StoreId)>("a store's name");
}

std::optional<SecretBuffer> Tpm::read(const NvIndex& index) {
    const auto& [object, is_written] = talk_->find(index);
    if (!object || !is_written) return std::nullopt;
    TPM2B_MAX_NV_BUFFER* data = nullptr;
    check_tpm(
        talk_->send(&Tss::Esys_NV_Read, *object, *object, talk_->session(TPMA_SESSION_ENCRYPT),
                    no_session, no_session, UINT16{NvIndex::size_bytes}, UINT16{0}, &data),
        "read its secret");
    const Given<TPM2B_MAX_NV_BUFFER> held(data);
    return SecretBuffer::copy_of({&data->buffer[0], NvIndex::size_bytes});
}

void Tpm::write(const NvIndex& index, ByteView contents) {
    auto& [object, is_written] = talk_->find(index);
    if (!object) {
        const auto password = sized<TPM2B_AUTH>(index.password);
        const TPM2B_NV_PUBLIC area{
            0,
            {index.handle, TPM2_ALG_SHA256, index_attributes,
             sized<TPM2B_DIGEST>(policy_of(index.store)), NvIndex::size_bytes}};
        ESYS_TR defined = ESYS_TR_NONE;
        check_as_owner(talk_->send(&Tss::Esys_NV_DefineSpace, ESYS_TR_RH_OWNER,
                                   talk_->session(TPMA_SESSION_DECRYPT), no_session, no_session,
                                   &password, &area, &defined),
                       "define an index");
        object = defined;
    }
    const auto data = sized<TPM2B_MAX_NV_BUFFER>(contents);
    check_tpm(
        talk_->send(&Tss::Esys_NV_Write, *object, *object, talk_->session(TPMA_SESSION_DECRYPT),
                    no_session, no_session, &data, UINT16{0}),
        "write its secret");
    is_written = true;
}

void Tpm::remove(const NvIndex& index) {
    Conversation::Found& found = talk_->find(index);
    if (!found.object) return;
    check_as_owner(talk_->send(&Tss::Esys_NV_UndefineSpace, ESYS_TR_RH_OWNER, *found.object,
                               talk_->session(0), no_session, no_session),
                   "remove an index");
    found = {};
}

}  // namespace fsig::detail
