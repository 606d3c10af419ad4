/* The little that a DLL takes from the static part of Microsoft's C runtime, so that Rust's MSVC target can be linked
 * with MinGW's import libraries and run under Wine. It is for tests alone. */
#include <windows.h>

int _fltused;

/* Each panic's type record points to this, and nothing calls through it. */
const void *type_info_vftable __asm__("\"??_7type_info@@6B@\"") = NULL;

/* Thread-local storage. The linker sorts these sections by name, around Rust's own. */
ULONG _tls_index;
__attribute__((section(".tls"))) char tls_start = 0;
__attribute__((section(".tls$ZZZ"))) char tls_end = 0;
__attribute__((section(".CRT$XLA"))) const PIMAGE_TLS_CALLBACK before_callbacks = NULL;
__attribute__((section(".CRT$XLZ"))) const PIMAGE_TLS_CALLBACK after_callbacks = NULL;
const IMAGE_TLS_DIRECTORY _tls_used = {.StartAddressOfRawData = (ULONG_PTR)&tls_start,
                                       .EndAddressOfRawData = (ULONG_PTR)&tls_end,
                                       .AddressOfIndex = (ULONG_PTR)&_tls_index,
                                       .AddressOfCallBacks = (ULONG_PTR)(&before_callbacks + 1)};

BOOL WINAPI _DllMainCRTStartup(void) { return TRUE; }

/* Touches each page of a large stack frame. GCC's library has the same under another name. */
__asm__(".text\n.globl __chkstk\n__chkstk: jmp ___chkstk_ms");
