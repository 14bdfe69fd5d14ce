// with_dll DLL PROGRAM ARGUMENT...: runs a program with a DLL loaded before its first instruction, as
// LD_PRELOAD does on Linux.
#include <windows.h>

#include <string>

int wmain(int argc, wchar_t** argv) {
  if (argc < 3) return 125;
  std::wstring line;
  for (int i = 2; i < argc; ++i) line += L'"' + std::wstring(argv[i]) + L"\" ";
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  PROCESS_INFORMATION child{};
  if (::CreateProcessW(argv[2], line.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr, nullptr,
                       &startup, &child) == 0)
    return 125;
  const std::size_t size = (std::wcslen(argv[1]) + 1) * sizeof(wchar_t);
  void* name = ::VirtualAllocEx(child.hProcess, nullptr, size, MEM_COMMIT, PAGE_READWRITE);
  ::WriteProcessMemory(child.hProcess, name, argv[1], size, nullptr);
  // kernel32 is at the same address in every process.
  void* load = reinterpret_cast<void*>(::GetProcAddress(::GetModuleHandleW(L"kernel32"), "LoadLibraryW"));
  ::QueueUserAPC(reinterpret_cast<PAPCFUNC>(load), child.hThread, reinterpret_cast<ULONG_PTR>(name));
  ::ResumeThread(child.hThread);
  ::WaitForSingleObject(child.hProcess, INFINITE);
  DWORD status = 125;
  ::GetExitCodeProcess(child.hProcess, &status);
  return static_cast<int>(status);
}
