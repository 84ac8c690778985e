# libscenepack_download, which unpacks a .spkz.

DOWNLOAD_OBJECTS := $(call objects,$(call sources,runtime/download))
DOWNLOAD_LIB     := $(BUILD)/lib/libscenepack_download.a
DOWNLOAD_LIBS    := -lzstd -lmeshoptimizer

all: $(DOWNLOAD_LIB) $(BUILD)/lib/libscenepack_download.so

$(DOWNLOAD_LIB) $(TOOL_LIB): $(DOWNLOAD_OBJECTS)
TOOL_LIBS += -lzstd

# The shared core does not export its checksum, so this has a copy.
$(BUILD)/lib/libscenepack_download.so.$(ABI): $(DOWNLOAD_OBJECTS) \
                                              $(call objects,runtime/core/pack/xxh32.c)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F) $(if $(SANITIZE),,-Wl,--no-undefined) $^ $(DOWNLOAD_LIBS) -o $@

PACKAGES_bench += xz-utils gltfpack
