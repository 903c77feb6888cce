// An exiting Python ends any other thread that asks for the GIL, by unwinding its stack. That can
// happen in any Python code that we call, such as a generator or a file's `read`. Our destructors
// would then use Python's objects without the GIL, and crash. So the thread sleeps at the first of
// our frames that the unwinding reaches, until the process is gone.
//
// The unwinder asks the *personality routine* about each frame, and the linker's --wrap puts this
// one before the C++ runtime's, for this module alone.

#include <unistd.h>
#include <unwind.h>

// NOLINTBEGIN(*-reserved-identifier, cert-dcl*, *-identifier-naming): the linker's names
extern "C" {

_Unwind_Reason_Code __real___gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class,
                                                _Unwind_Exception*, _Unwind_Context*);

// NOLINTNEXTLINE(misc-use-internal-linkage)
_Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions,
                                                _Unwind_Exception_Class kind,
                                                _Unwind_Exception* exception,
                                                _Unwind_Context* context) {
    if ((actions & _UA_FORCE_UNWIND) == 0)
        return __real___gxx_personality_v0(version, actions, kind, exception, context);
    for (;;) pause();
}
}
// NOLINTEND(*-reserved-identifier, cert-dcl*, *-identifier-naming)
