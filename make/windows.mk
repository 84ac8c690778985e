# The Windows zip, cross-built with mingw-w64, and its tests under Wine. docs/windows.md explains.

PACKAGES_windows      := g++-mingw-w64-x86-64-posix cmake pkg-config dpkg-dev libutfcpp-dev zip \
                         $(PACKAGES_web)
PACKAGES_test-windows := $(PACKAGES_windows) wine wine64 unzip clang

WINDOWS_HOST  := x86_64-w64-mingw32
WINDOWS_BUILD := build-windows
WINDOWS_ZIP   := $(BUILD)/scenepack-$(VERSION)-windows.zip
WINDOWS_TREE  := $(WINDOWS_BUILD)/scenepack-$(VERSION)

# The libraries are built again when their recipe changes, or Debian's versions of them do.
WINDOWS_CACHE  ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/scenepack
WINDOWS_PREFIX  = $(WINDOWS_CACHE)/windows-$(shell { cat packaging/windows/libraries.mk; \
    dpkg-query -W $(filter lib%-dev zlib%-dev,$(PACKAGES)) $(firstword $(PACKAGES_windows)); } | \
    sha256sum | cut -c 1-12)

.PHONY: windows windows-tree test-windows
windows: web ## cross-build the programs and the libraries for Windows, as a zip in build/
	@$(MAKE) -s -j$$(nproc) -f packaging/windows/libraries.mk PREFIX='$(WINDOWS_PREFIX)'
	@$(MAKE) -s -j$$(nproc) windows-tree BUILD=$(WINDOWS_BUILD) EXE=.exe WINDOWS_PREFIX='$(WINDOWS_PREFIX)' \
	    CC=$(WINDOWS_HOST)-gcc-posix CXX=$(WINDOWS_HOST)-g++-posix AR=$(WINDOWS_HOST)-ar CFLAGS=-O2 \
	    WEB_PAGE=$(WEB_PAGE)
	@mkdir -p $(BUILD) && rm -f $(WINDOWS_ZIP)
	@cd $(WINDOWS_BUILD) && zip -qrX9 $(abspath $(WINDOWS_ZIP)) $(notdir $(WINDOWS_TREE))
	@echo 'wrote $(WINDOWS_ZIP)'

test-windows: windows ## unpack that zip in an empty Wine prefix, and test it beside this system's build
	@$(MAKE) -s -j$$(nproc) all
	@xvfb-run -a -s '-screen 0 1280x720x24 -noreset' tests/windows/run $(WINDOWS_ZIP) $(BUILD) $(PYTHON) $(ONLY)

ifeq ($(EXE),.exe)
CPPFLAGS += -isystem $(WINDOWS_PREFIX)/include -DCJSON_HIDE_SYMBOLS
# MinGW's isfinite and isnan narrow a double in a branch that is never taken.
WARNINGS += -Wno-float-conversion
CODEGEN  := -ffunction-sections
# A thread gets the stack that it has on Linux.
LINK      = $(CC) -s -static -L$(WINDOWS_PREFIX)/lib \
            -Wl,--gc-sections,--no-insert-timestamp,--stack,8388608
TOOL_LIBS := -lassimp -ldraco -lmeshoptimizer -lcjson -lqhull_r -lxxhash -lstb -ltiff -ljpeg -lwebp \
             -ltinyexr -lzstd -lminizip -lz -lstdc++ -lshlwapi
VIEWER_LIBS := -lglfw -lgdi32

# Qhull's copy calls our sort.
LINK += -Wl,--undefined,sp_sort

# A DLL exports those of its library's functions that a public header declares. Its .lib is the
# import library, which Microsoft's linker takes too.
$(BUILD)/lib/%.dll: $(BUILD)/lib/lib%.a $(wildcard runtime/include/*.h runtime/include/*/*.h)
	cat $(filter %.h,$^) | grep -oE '\bsp_[a-z0-9_]+\b' > $@.names
	{ echo EXPORTS; $(WINDOWS_HOST)-nm -g --defined-only $< | sed -n 's/.* T //p' | grep -Fxf $@.names; } > $@.def
	$(filter-out %sp_sort,$(LINK)) -shared $@.def $< $(DLL_LIBS) -Wl,--out-implib,$(@:.dll=.lib) -o $@
$(BUILD)/lib/scenepack_gl.dll: $(BUILD)/lib/scenepack.dll
$(BUILD)/lib/scenepack_gl.dll: private DLL_LIBS := $(BUILD)/lib/scenepack.lib
$(BUILD)/lib/scenepack_download.dll: $(CORE_LIB)
$(BUILD)/lib/scenepack_download.dll: private DLL_LIBS := $(CORE_LIB) -lzstd -lmeshoptimizer -lstdc++

windows-tree: $(TOOLS) $(BUILD)/bin/sceneview.exe amalgam $(LIBRARY_NAMES:%=$(BUILD)/lib/%.dll)
	rm -rf $(WINDOWS_TREE) && mkdir -p $(addprefix $(WINDOWS_TREE)/,bin include lib src formats)
	cp $(filter %.exe %.dll,$^) $(WINDOWS_TREE)/bin
	cp $(BUILD)/lib/*.lib $(WINDOWS_TREE)/lib
	cp $(BUILD)/amalgam/scenepack.h runtime/include/scenepack_*.h $(WINDOWS_TREE)/include
	cp $(BUILD)/amalgam/scenepack.c $(WINDOWS_TREE)/src
	cp formats/*.md formats/*.json $(WINDOWS_TREE)/formats
	cp -r README.md CHANGELOG.md LICENSE docs $(WINDOWS_PREFIX)/licences $(WINDOWS_TREE)
	$(foreach package,fonts-dejavu-core python3-glad mingw-w64-common gcc-mingw-w64-base,\
	    cp /usr/share/doc/$(package)/copyright $(WINDOWS_TREE)/licences/$(package).txt;)
endif
