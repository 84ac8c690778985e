# The golden answers on every platform. tests/golden/answer.c is linked with the library for `make
# test`, and with the runtime's one-file form for each other compiler and processor.

PACKAGES_test-portable := clang g++ gcc-mingw-w64-x86-64-win32 wine wine64 gcc-aarch64-linux-gnu \
                          libc6-dev-arm64-cross qemu-user lld wasi-libc libclang-rt-dev-wasm32 nodejs

API_WALK_SOURCES   := $(wildcard tests/golden/api_walk*.c)
ANSWER_SOURCES := tests/golden/answer.c $(wildcard tests/golden/layout_*.c) $(API_WALK_SOURCES)
PORTABLE       := $(BUILD)/portable
PLATFORMS      := clang c++ windows arm64 wasm wasm-simd

test-programs: $(BUILD)/tests/answer
$(BUILD)/tests/answer: $(call objects,$(ANSWER_SOURCES)) $(BUILD)/lib/libscenepack.so
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) -L$(BUILD)/lib -lscenepack -Wl,-rpath,'$$ORIGIN/../lib' -o $@

PLATFORM_CC_clang   := clang
PLATFORM_CC_c++     := gcc
PLATFORM_CC_windows := x86_64-w64-mingw32-gcc
PLATFORM_CC_arm64   := aarch64-linux-gnu-gcc -static
PLATFORM_CC_wasm    := clang --target=wasm32-wasi
PLATFORM_CC_wasm-simd := $(PLATFORM_CC_wasm) -msimd128

WINE := env WINEPREFIX=$(abspath $(PORTABLE))/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
PLATFORM_RUN_windows := $(WINE) wine
PLATFORM_RUN_arm64   := qemu-aarch64
PLATFORM_RUN_wasm    := node --no-warnings --experimental-wasi-unstable-preview1 tests/golden/wasi.mjs
PLATFORM_RUN_wasm-simd := $(PLATFORM_RUN_wasm)

PORTABLE_FLAGS = -O2 -Wall -Wextra -Wconversion -Wshadow $(if $(WERROR),-Werror) -I$(BUILD)/amalgam
ANSWER_FLAGS   = $(PORTABLE_FLAGS) -I. -Iruntime/include -ffp-contract=off

# As a user would build it: with none of our flags, in the compiler's own dialect.
$(PORTABLE)/%/scenepack.o: $(BUILD)/amalgam/scenepack.c $(BUILD)/amalgam/scenepack.h
	@mkdir -p $(@D)
	$(PLATFORM_CC_$*) $(PORTABLE_FLAGS) -c $< -o $@

$(PORTABLE)/%/answer.exe: $(PORTABLE)/%/scenepack.o $(ANSWER_SOURCES) tests/golden/api_walk.h
	$(PLATFORM_CC_$*) -std=c11 $(ANSWER_FLAGS) $(ANSWER_SOURCES) $< -lm -o $@

# The header must pass strict C++11. The program is also C, so it fills structs as C does.
$(PORTABLE)/c++/answer.exe: $(PORTABLE)/c++/scenepack.o $(ANSWER_SOURCES) tests/golden/api_walk.h
	g++ -std=c++11 $(PORTABLE_FLAGS) -pedantic-errors -fsyntax-only -x c++ $(BUILD)/amalgam/scenepack.h
	g++ -std=c++11 $(ANSWER_FLAGS) -Wno-narrowing -Wno-missing-field-initializers \
	    -x c++ $(ANSWER_SOURCES) -x none $< -o $@

.PHONY: test-portable $(PLATFORMS:%=answers-%)
test-portable: ## get the golden answers with clang, from C++, and on Windows, ARM64 and WebAssembly
	@$(MAKE) -s -k -j$$(nproc) $(addprefix answers-,$(or $(ONLY),$(PLATFORMS)))

$(PLATFORMS:%=answers-%): answers-%: $(PORTABLE)/%/answer.exe
	@$(PYTHON) tests/golden/compare.py $* $(PLATFORM_RUN_$*) $<
