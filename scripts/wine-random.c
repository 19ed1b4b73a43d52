// Rust's standard library imports ProcessPrng from bcryptprimitives.dll, which Wine 8 lacks.

#include <windows.h>

#include <bcrypt.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) {
    return BCRYPT_SUCCESS(BCryptGenRandom(NULL, bytes, (ULONG)count, BCRYPT_USE_SYSTEM_PREFERRED_RNG));
}
