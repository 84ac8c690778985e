# The core is kept under 280 KB. The loops that queries spend their time in are built for speed, and
# everything else for size.

HOT_CORE := $(addprefix runtime/core/,base/triangle.c base/radix_sort.c base/top_k.c pack/xxh32.c \
                $(addprefix collide/,traversal.c ray.c ray_descent.c ray_batch.c shape_cull.c \
                    shape_capsule.c overlap.c contact_list.c repeats.c volume_overlap.c) \
                spatial/uniform_grid.c spatial/broad_phase.c scene/lbvh.c \
                cull/frustum.c vis/occlusion.c vis/portal_flow.c world/rtree.c light/compose.c \
                terrain/terrain_select.c terrain/terrain_walk.c)

supported = $(if $(shell $(CC) -Werror $(1) -fsyntax-only -x c /dev/null 2>&1),,$(1))
SMALL    := $(if $(filter -O2 -O3,$(CFLAGS)),-Os $(call supported,-Oz) \
                $(call supported,-ftree-slp-vectorize -fno-tree-loop-optimize -fno-move-loop-invariants \
                    -fno-caller-saves -fno-early-inlining -fno-inline-functions-called-once \
                    -fno-semantic-interposition))
# GCC pairs up the scalar arithmetic of the triangle tests, and its shuffles cost more than it saves.
FAST     := -fno-tree-slp-vectorize $(call supported,-falign-jumps=1 -falign-loops=1)

$(CORE_OBJECTS): COMPILE += -falign-functions=1 -fno-plt $(if $(filter $(HOT_CORE),$<),$(FAST),$(SMALL))
# The grid needs its helpers inlined, and gains nothing more from being built for speed.
$(BUILD)/obj/runtime/core/spatial/uniform_grid.o: COMPILE += $(filter-out %inlining %once,$(SMALL))

# For the shared library the rest is compiled as one file, which shares its helpers. The static
# library keeps an object for each file, so that a program links only what it calls.
COLD_CORE := $(filter-out $(HOT_CORE) runtime/core/pack/map.c,$(call sources,runtime/core))
$(BUILD)/obj/cold_core.o: $(COLD_CORE) make/size.mk
	@mkdir -p $(@D)
	printf '#include "%s"\n' $(COLD_CORE) > $(@:.o=.c)
	$(COMPILE) -falign-functions=1 -fno-plt $(SMALL) -MMD -MP -c $(@:.o=.c) -o $@

# It calls its own functions directly, and its segments are not padded to whole pages. It has no
# unwind tables, which would be a tenth of its size; the static library keeps them. With no
# constructors or variables, it needs no start files either, unless a sanitizer adds some.
$(BUILD)/lib/libscenepack.so.$(ABI): $(BUILD)/obj/cold_core.o $(filter-out $(call objects,$(COLD_CORE)),$(CORE_OBJECTS))
$(BUILD)/lib/libscenepack.so.$(ABI): private LINK += -Wl,-Bsymbolic-functions,-z,noseparate-code \
    -Wl,-T,make/no_unwind_tables.ld $(if $(SANITIZE),,-nostartfiles)
