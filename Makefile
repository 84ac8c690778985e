# Builds the libraries into build/lib and the programs into build/bin. `make help` lists the rest.

VERSION := $(shell sed -n 's/^.define SP_VERSION "\(.*\)"/\1/p' runtime/include/scenepack/base.h)
ABI     := $(firstword $(subst ., ,$(VERSION)))
BUILD   ?= build
# What programs' names end in; make/windows.mk sets it.
EXE     :=
CFLAGS  ?= -O2 -g1
# Debian's python3-* packages serve the system interpreter, whichever one is first on PATH.
PYTHON  ?= $(firstword $(wildcard /usr/bin/python3) python3)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
MAKEFLAGS += --no-builtin-rules --no-print-directory

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
            $(if $(WERROR),-Werror)
# No fused multiply-add: a pack's bytes and a ray's hit must not depend on the processor.
LANGUAGE := -std=c11 -ffp-contract=off -fno-math-errno
INCLUDES := -I. -Iruntime/include -I$(BUILD)/generated -isystem $(BUILD)/glad/include
CODEGEN  := -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections \
            $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -DSP_EVERY_WIDTH)
COMPILE   = $(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(CODEGEN) $(CPPFLAGS) $(CFLAGS)
LINK      = $(CC) $(CODEGEN) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections,--as-needed,-z,now

TOOL_LIBS := -lassimp -ldraco -lstdc++ -lmeshoptimizer -lcjson -lqhull_r -lxxhash -lz \
             -lstb -ltiff -lwebp -ltinyexr -pthread -lm

# Files called *_posix*.c or *_windows*.c are built for that system only.
OTHER_SYSTEM := $(if $(EXE),posix,windows)
sources = $(sort $(shell find $(1) \( -name '*.c' -o -name '*.cpp' \) ! -name '*_$(OTHER_SYSTEM)*' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

CORE_OBJECTS := $(call objects,$(call sources,runtime/core))
TOOL_OBJECTS := $(call objects,$(filter-out %/main.c tools/sceneview/%,$(call sources,tools)))
TOOLS        := $(patsubst %,$(BUILD)/bin/%$(EXE),scenec lodgen pvsgen scenedump)
CORE_LIB     := $(BUILD)/lib/libscenepack.a
# Everything in tools/ but the mains, for the programs and the tests to link. It is not installed.
TOOL_LIB     := $(BUILD)/obj/libtools.a

.PHONY: all tools clean help
all: tools $(CORE_LIB) $(BUILD)/lib/libscenepack.so ## build the libraries and the programs
tools: $(TOOLS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

# C++ serves only to call libraries. They are not built with sanitizers, so neither is this.
$(BUILD)/obj/tools/%.o: tools/%.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++11 $(filter-out %-prototypes,$(WARNINGS)) -I. -fPIC -fvisibility=hidden \
	    $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(CORE_LIB): $(CORE_OBJECTS)
$(TOOL_LIB): $(TOOL_OBJECTS)
$(BUILD)/%.a:
	@mkdir -p $(@D) && rm -f $@
	$(AR) qcsD $@ $^

$(BUILD)/lib/libscenepack.so.$(ABI):
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F) $^ -lm -o $@

$(BUILD)/lib/%.so: $(BUILD)/lib/%.so.$(ABI)
	ln -sf $(<F) $@

$(TOOLS): $(BUILD)/bin/%$(EXE): $(BUILD)/obj/tools/%/main.o $(TOOL_LIB) $(CORE_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ $(TOOL_LIBS) -o $@

clean: ## remove everything that was built
	rm -rf build build-*

help: ## list these targets
	@grep -hE '^[a-z-]+:.*## ' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | \
	    awk -F ':.*## ' '{printf "make %-14s %s\n", $$1, $$2}'

include $(sort $(wildcard make/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
