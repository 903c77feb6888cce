#include <algorithm>
#include <map>
#include <mutex>

#include "schemes/generic/certified.hpp"

namespace fsig::detail {
namespace {

/// A lower key whose certificate has verified.
struct Known {
    Bytes proof;                              // the exact bytes of the key and its certificate
    std::unique_ptr<VerifierState> verifier;  // null if the key is malformed
};

/// A cache of the verified lower keys of recently seen epochs.
class Memory {
public:
    [[nodiscard]] std::shared_ptr<const Known> find(std::uint64_t epoch, ByteView proof) const {
        const std::scoped_lock lock(mutex_);
        const auto& [kept_epoch, known] = slots_[epoch % slots_.size()];
        return known && kept_epoch == epoch && std::ranges::equal(known->proof, proof) ? known
                                                                                       : nullptr;
    }

    void keep(std::uint64_t epoch, std::shared_ptr<const Known> known) {
        const std::scoped_lock lock(mutex_);
        slots_[epoch % slots_.size()] = {epoch, std::move(known)};
    }

private:
    mutable std::mutex mutex_;
    // The cache is small, because each entry may hold a verifier that has its own cache.
    std::array<std::pair<std::uint64_t, std::shared_ptr<const Known>>, 4> slots_;
};

class CertifiedVerifier final : public VerifierState {
public:
    CertifiedVerifier(const Certified& scheme, ByteView public_key)
        : scheme_(scheme), upper_(scheme.upper().verifier(public_key)) {}

    [[nodiscard]] std::vector<bool> verify(std::span<const Claim> claims) const override {
        std::vector<Batch> batches = sort_by_certificate(claims);
        check_new_certificates(batches);

        // The lower signature is checked even if its certificate is invalid.
        std::vector<std::uint8_t> good(claims.size());
        parallel_if_many(batches.size(), [&](std::size_t b) {
            const Batch& batch = batches[b];
            const auto known = batch.known ? batch.known : learn(batch);
            if (!known->verifier) return;
            const std::vector<bool> answers = known->verifier->verify(batch.claims);
            for (std::size_t j = 0; j < answers.size(); ++j) {
                good[batch.places[j]] = batch.certified && answers[j] ? 1 : 0;
            }
        });
        return {good.begin(), good.end()};
    }

private:
    /// The lower claims under one certificate.
    struct Batch {
        std::uint64_t epoch;
        ByteView proof;
        std::shared_ptr<const Known> known;
        bool certified;
        std::vector<Claim> claims{};
        std::vector<std::size_t> places{};
    };

    [[nodiscard]] std::vector<Batch> sort_by_certificate(std::span<const Claim> claims) const {
        std::vector<Batch> batches;
        std::map<std::pair<std::uint64_t, std::string_view>, std::size_t> numbers;
        for (std::size_t i = 0; i < claims.size(); ++i) {
            const auto [epoch, inner] = scheme_.locate(claims[i].period);
            const std::size_t own = scheme_.lower(epoch).signature_bytes(inner);
            const ByteView proof = claims[i].signature.subspan(own);
            const auto [at, fresh] = numbers.try_emplace({epoch, text_of(proof)}, batches.size());
            if (fresh) {
                const auto known = memory_.find(epoch, proof);
                batches.push_back({epoch, proof, known, known != nullptr});
            }
            batches[at->second].claims.push_back(
                {inner, claims[i].message, claims[i].signature.first(own)});
            batches[at->second].places.push_back(i);
        }
        return batches;
    }

    [[nodiscard]] ByteView lower_key(const Batch& batch) const {
        return batch.proof.first(scheme_.lower(batch.epoch).public_key_bytes());
    }

    void check_new_certificates(std::vector<Batch>& batches) const {
        std::vector<Bytes> messages;
        messages.reserve(batches.size());
        std::vector<Claim> certificates;
        for (const Batch& batch : batches) {
            if (batch.known) continue;
            const ByteView key = lower_key(batch);
            messages.push_back(Certified::certificate_message(batch.epoch, key));
            certificates.push_back(
                {Period{batch.epoch}, messages.back(), batch.proof.subspan(key.size())});
        }
        if (certificates.empty()) return;
        const std::vector<bool> answers = upper_->verify(certificates);
        std::size_t next = 0;
        for (Batch& batch : batches) {
            if (!batch.known) batch.certified = answers.at(next++);
        }
    }

    [[nodiscard]] std::shared_ptr<const Known> learn(const Batch& batch) const {
        auto known = std::make_shared<const Known>(
            Known{{batch.proof.begin(), batch.proof.end()},
                  verifier_or_null(scheme_.lower(batch.epoch), lower_key(batch))});
        if (batch.certified && known->verifier) memory_.keep(batch.epoch, known);
        return known;
    }

    const Certified& scheme_;
    std::unique_ptr<VerifierState> upper_;
    mutable Memory memory_;
};

}  // namespace

std::size_t Certified::signature_bytes(Period period) const {
    const auto [epoch, inner] = locate(period);
    return lower(epoch).signature_bytes(inner) + lower(epoch).public_key_bytes() +
           upper_->signature_bytes(Period{epoch});
}

std::unique_ptr<VerifierState> Certified::verifier(ByteView public_key) const {
    return std::make_unique<CertifiedVerifier>(*this, public_key);
}

}  // namespace fsig::detail
