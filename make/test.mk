# The tests: a cmocka program for each tests/unit/test_*.c, and tests/e2e, which drives the programs.

UNIT_TESTS  := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
SUPPORT_LIB := $(BUILD)/obj/libsupport.a

$(SUPPORT_LIB): $(call objects,$(call sources,tests/support))

# A test that needs more lists it as a prerequisite, and sets TEST_LIBS for its own target.
$(UNIT_TESTS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(SUPPORT_LIB) $(TOOL_LIB) $(CORE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) -Wl,--end-group \
	    $(TEST_LIBS) $(TOOL_LIBS) -lcmocka -o $@

.PHONY: test test-programs
test-programs: all $(UNIT_TESTS)

test: ## build, then run the unit and end-to-end tests (ONLY=word picks some)
	@$(MAKE) -s -j$$(nproc) test-programs
	@SCENEPACK_SANITIZE=$(SANITIZE) $(PYTHON) tests/run.py $(BUILD) $(ONLY)
