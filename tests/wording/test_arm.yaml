test_a_build_for_the_cpu_is_not_passed_off_as_a_gpu_stack:
- 'error: the wheel of Quill 2.0.0 for linux-aarch64 does not use CUDA, so it runs on the CPU only | fix: ask for another release; or add `cuda: none`, to take it for the CPU'
test_nothing_of_another_platform_is_run_or_passed_off_as_checked:
- 'error: demo has no stack for linux-64 | fix: run `envforge regenerate demo` on this machine, which adds one'
- 'error: this stack of demo is for linux-aarch64, so it cannot run here | fix: run this on such a machine; `envforge audit demo` works on any'
test_the_manifest_may_ask_for_a_platform:
- 'error: envforge.yaml:5: unknown platform `linux-arch64` | fix: did you mean `linux-aarch64`?'
test_the_processor_follows_the_gpu_unless_it_is_given:
- 'error: unknown processor `ppc` | fix: give x86_64 or aarch64'
