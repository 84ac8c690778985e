# libFuzzer programs, one for each tests/fuzz/fuzz_*.c. They have a build folder of their own, since
# everything that they link is instrumented.

PACKAGES_fuzz      := clang libclang-rt-dev
PACKAGES_test-fuzz := $(PACKAGES_fuzz)

SECONDS      ?= 60
FUZZ_BUILD   ?= build-fuzz
FUZZ_CC      ?= clang
FUZZ_TARGETS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_CHOSEN  := $(filter $(or $(ONLY),%),$(FUZZ_TARGETS))
FUZZERS      := $(FUZZ_TARGETS:%=$(BUILD)/fuzz_%)

.PHONY: fuzz test-fuzz fuzzers
fuzz: fuzzers ## run each fuzzer for SECONDS=60 (ONLY=pack picks one)
	@$(PYTHON) tests/fuzz/run.py $(BUILD) $(FUZZ_BUILD) --seconds $(SECONDS) $(FUZZ_CHOSEN)

test-fuzz: fuzzers ## replay each fuzzer's seeds, and a short seeded run of mutations
	@$(PYTHON) tests/fuzz/run.py $(BUILD) $(FUZZ_BUILD) $(FUZZ_CHOSEN)

fuzzers: $(BUILD)/bin/scenec
	@$(MAKE) -s -j$$(nproc) BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' CFLAGS='-O1 -g1' \
	    SANITIZE=address,undefined,fuzzer-no-link $(FUZZ_CHOSEN:%=$(FUZZ_BUILD)/fuzz_%)

$(FUZZERS): $(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(CORE_LIB)
	$(LINK) -fsanitize=fuzzer $(filter-out $(CORE_LIB),$^) $(CORE_LIB) $(TOOL_LIBS) -o $@

$(filter-out %_pack,$(FUZZERS)): $(TOOL_LIB)
$(BUILD)/fuzz_pack: $(call objects,tests/fuzz/pack_mutator.c $(wildcard tests/golden/api_walk*.c))

# Tracing comparisons finds keywords in text. In the runtime's loops it only costs time.
ifneq ($(findstring fuzzer,$(SANITIZE)),)
$(CORE_OBJECTS): CODEGEN += -fno-sanitize=fuzzer-no-link \
                            -fsanitize-coverage=inline-8bit-counters,pc-table
$(BUILD)/obj/tests/golden/%.o $(BUILD)/obj/tests/fuzz/fuzz_pack.o: CODEGEN += -fno-sanitize=fuzzer-no-link
endif
