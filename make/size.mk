# The core is kept under 280 KB. Code that runs once, or spends its time in other files, is built
# for size; the loops that queries spend their time in are not.

COLD_CORE := $(addprefix runtime/core/,pack/verify% pack/pack.c pack/map.c \
                 base/rotation.c light/light_grid.c cull/view.c effects/fog.c collide/character% collide/obstacle.c collide/sensor.c \
                 $(addprefix scene/,billboard.c geometry.c materials.c nodes.c triangles.c) \
                 $(addprefix light/,light_doors.c light_groups.c lighting.c time_of_day.c) \
                 light/direct_light.c light/shadow_masks.c \
                 lod/lod_budget.c lod/lod_levels.c spatial/objects.c spatial/volumes.c \
                 reflection/% tiles/% world/world.c world/placement.c \
                 $(addprefix world/world_,character.c light.c shapes.c sight.c))
SMALL     := $(if $(filter -O2 -O3,$(CFLAGS)),-Os)

$(call objects,$(filter $(COLD_CORE),$(call sources,runtime/core))): SIZE_FLAGS := $(SMALL)
$(CORE_OBJECTS): COMPILE += -falign-functions=1 $(SIZE_FLAGS)

# GCC pairs up the scalar arithmetic of the triangle tests, and its shuffles cost more than it saves.
$(call objects,$(call sources,runtime/core/collide) runtime/core/base/triangle.c): \
    COMPILE += -fno-tree-slp-vectorize

# The library calls its own functions directly, and its segments are not padded to whole pages.
$(BUILD)/lib/libscenepack.so.$(ABI): private LINK += -Wl,-Bsymbolic-functions,-z,noseparate-code
