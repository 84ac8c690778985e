# Each language's linter, over all the code: clang-format and clang-tidy, flake8, and shellcheck.
# mypy checks the Python that is not a test.

CODE := $(sort $(shell find formats runtime tools samples tests bench -name '*.[ch]' -o -name '*.cpp' \
                            -o -name '*.inc'))
TIDY := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c %.cpp,$(CODE)))

PYTHON_CODE  = $(sort $(shell find bench bindings packaging samples tests tools -name '*.py'))
SHELL_CODE   = $(sort $(shell grep -rlE '^.!/.*[ /](ba)?sh$$' .ci bench packaging samples tests tools))

.PHONY: format lint lint-scripts tidy
format: ## lay the code out as .clang-format says
	clang-format -i $(CODE)

lint-scripts: ## lint the Python and the shell scripts, and check the Python's types
	@$(PYTHON) -B -m flake8 $(PYTHON_CODE)
	@$(PYTHON) -B -m mypy --no-error-summary --cache-dir $(BUILD)/mypy $(filter-out tests/% bindings/web/test/%,$(PYTHON_CODE))
	@shellcheck $(SHELL_CODE)

lint: lint-scripts ## check the layout, and run every linter
	@clang-format --dry-run --Werror $(CODE)
	@$(MAKE) -s -k -j$$(nproc) tidy
	@echo 'lint: $(words $(CODE) $(PYTHON_CODE) $(SHELL_CODE)) files are clean'

tidy: $(TIDY)
$(BUILD)/tidy/%.c.ok: TIDY_FLAGS = -std=c11
$(foreach file,$(TIDY),$(if $(findstring _windows,$(file)),$(file))): TIDY_FLAGS = -std=c11 \
    --target=x86_64-w64-mingw32 -idirafter /usr/share/mingw-w64/include -idirafter /usr/include
# A handle is an integer in a pointer's clothes, and SIGABRT is raised only by abort itself.
$(foreach file,$(TIDY),$(if $(findstring _windows,$(file)),$(file))): TIDY_OPTIONS = \
    --checks=-performance-no-int-to-ptr,-bugprone-signal-handler
$(BUILD)/tidy/%.cpp.ok: TIDY_FLAGS = -std=c++11 \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags bullet))
$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h %.inc,$(CODE)) | generated
	@mkdir -p $(@D)
	clang-tidy --quiet $(TIDY_OPTIONS) $< -- $(TIDY_FLAGS) $(INCLUDES) > $@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@
