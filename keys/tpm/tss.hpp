#pragma once

#include <tss2/tss2_esys.h>
#include <tss2/tss2_rc.h>
#include <tss2/tss2_sys.h>
#include <tss2/tss2_tctildr.h>

namespace fsig::detail {

// clang-format off
#define FSIG_TSS_FUNCTIONS(F) \
    F(Esys_CreatePrimary) F(Esys_Finalize) F(Esys_FlushContext) F(Esys_GetCapability) \
    F(Esys_GetSysContext) F(Esys_Initialize) F(Esys_NV_DefineSpace) F(Esys_NV_Read) \
    F(Esys_NV_ReadPublic) F(Esys_NV_UndefineSpace) F(Esys_NV_Write) F(Esys_StartAuthSession) \
    F(Esys_TRSess_SetAttributes) F(Esys_TR_FromTPMPublic) F(Esys_TR_GetName) F(Esys_TR_SetAuth) \
    F(Tss2_RC_Decode) F(Tss2_Sys_FlushContext) F(Tss2_Sys_GetContextSize) F(Tss2_Sys_Initialize) \
    F(Tss2_TctiLdr_Finalize) F(Tss2_TctiLdr_Initialize)
// clang-format on

/// The functions of tpm2-tss that we call, under their own names.
struct Tss {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FSIG_TSS_MEMBER(name) decltype(&::name) name;
    FSIG_TSS_FUNCTIONS(FSIG_TSS_MEMBER)
#undef FSIG_TSS_MEMBER
};

/// Loads the libraries on the first call. Errors: `storage` if they are not installed.
[[nodiscard]] const Tss& tss();

}  // namespace fsig::detail
