# What the tests of damage, threads, failed allocations and size need beyond the usual programs.

$(BUILD)/tests/test_bad_trees $(BUILD)/tests/test_threads: $(call objects,$(API_WALK_SOURCES))

test-programs: $(addprefix $(BUILD)/tests/,failing_malloc.so rays_only no_rays)

$(BUILD)/tests/failing_malloc.so: tests/e2e/failing_malloc.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 -fPIC -shared $< -o $@

$(BUILD)/tests/no_rays: RAY_FLAGS := -DNO_RAYS
$(BUILD)/tests/rays_only $(BUILD)/tests/no_rays: tests/e2e/rays_only.c $(CORE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LANGUAGE) $(WARNINGS) $(INCLUDES) $(RAY_FLAGS) $^ -lm -o $@

# The golden scenes are made finer, so that each stage has jobs for every thread.
THREADS_BUILD ?= build-threads
THREADS_BAKE   = $(THREADS_BUILD)/bin/scenec --quiet --set light.texels_per_metre=6 \
                 --set light.samples=4 --set light.probe_spacing=1

.PHONY: test-threads
test-threads: ## bake, and query from many threads, under ThreadSanitizer
	@$(MAKE) -s -j$$(nproc) BUILD=$(THREADS_BUILD) SANITIZE=thread CFLAGS='-O1 -g1' \
	    $(THREADS_BUILD)/bin/scenec $(THREADS_BUILD)/tests/test_threads
	$(THREADS_BUILD)/tests/test_threads
	@rm -rf $(THREADS_BUILD)/packs
	$(THREADS_BAKE) -j 4 tests/golden/scenes/*.json -o $(THREADS_BUILD)/packs/batch/
	for scene in tests/golden/scenes/*.json; do \
	    $(THREADS_BAKE) -j 4 $$scene -o $(THREADS_BUILD)/packs/single/ \
	        --cache $(THREADS_BUILD)/packs/cache || exit; \
	done
	diff -r $(THREADS_BUILD)/packs/batch $(THREADS_BUILD)/packs/single
