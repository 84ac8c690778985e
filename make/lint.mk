# clang-format and clang-tidy, over every C and C++ file.

CODE := $(sort $(shell find formats runtime tools samples tests bench -name '*.[ch]' -o -name '*.cpp' \
                            -o -name '*.inc'))
TIDY := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c %.cpp,$(CODE)))

.PHONY: format lint tidy
format: ## lay the code out as .clang-format says
	clang-format -i $(CODE)

lint: ## check the layout, and run clang-tidy
	@clang-format --dry-run --Werror $(CODE)
	@$(MAKE) -s -k -j$$(nproc) tidy
	@echo 'lint: $(words $(CODE)) files are clean'

tidy: $(TIDY)
$(BUILD)/tidy/%.c.ok: TIDY_FLAGS = -std=c11
$(BUILD)/tidy/%.cpp.ok: TIDY_FLAGS = -std=c++11 \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags bullet))
$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h %.inc,$(CODE)) | generated
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(TIDY_FLAGS) $(INCLUDES) > $@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@
