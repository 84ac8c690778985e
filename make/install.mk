# Installing, and the three things that we hand out: a source archive, a Debian package, and the
# runtime as one .c and one .h.

PREFIX     ?= /usr/local
BINDIR     ?= $(PREFIX)/bin
LIBDIR     ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR    ?= $(PREFIX)/share

PROGRAM_NAMES := scenec lodgen pvsgen scenedump sceneview
LIBRARY_NAMES := scenepack scenepack_gl scenepack_download
AMALGAM       := $(BUILD)/amalgam

# The CMake package finds the rest from where it lies, so an installed tree can be moved.
from_cmake = $$(realpath -ms --relative-to='$(LIBDIR)/cmake/Scenepack' '$(1)')
FILL = sed -e 's|@VERSION@|$(VERSION)|; s|@ABI@|$(ABI)|; s|@PREFIX@|$(PREFIX)|' \
           -e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
           -e "s|@TO_BINDIR@|$(call from_cmake,$(BINDIR))|" \
           -e "s|@TO_INCLUDEDIR@|$(call from_cmake,$(INCLUDEDIR))|"

# $(call put,MODE,FOLDER,NAME,COMMAND) installs what COMMAND prints, and lists it for uninstalling.
MANIFEST = $(DESTDIR)$(DATADIR)/scenepack/installed.txt
define put
	@install -d '$(DESTDIR)$(2)' && rm -f '$(DESTDIR)$(2)/$(3)'
	@$(4) > '$(DESTDIR)$(2)/$(3)' && chmod $(1) '$(DESTDIR)$(2)/$(3)'
	@echo '$(2)/$(3)' >> '$(MANIFEST)'

endef
copy = $(foreach file,$(3),$(call put,$(1),$(2),$(notdir $(file)),cat $(file)))

define install_program
$(call copy,755,$(BINDIR),$(BUILD)/bin/$(1))
$(call put,644,$(DATADIR)/man/man1,$(1).1,$(BUILD)/bin/$(1) --generate man)
$(call put,644,$(DATADIR)/bash-completion/completions,$(1),$(BUILD)/bin/$(1) --generate bash)
$(call put,644,$(ZSH_DIR),_$(1),$(BUILD)/bin/$(1) --generate zsh)
endef
ZSH_DIR ?= $(DATADIR)/zsh/site-functions

# The viewer embeds a font, and the renderer a loader that GLAD generates.
NOTICES    ?= /usr/share/doc/fonts-dejavu-core/copyright /usr/share/doc/python3-glad/copyright
notice_name = copyright.$(notdir $(patsubst %/,%,$(dir $(1))))

define install_library
$(call copy,644,$(LIBDIR),$(BUILD)/lib/lib$(1).a $(BUILD)/lib/lib$(1).so.$(ABI))
$(call put,644,$(LIBDIR)/pkgconfig,$(1).pc,$(FILL) packaging/$(1).pc.in)
	@ln -sf lib$(1).so.$(ABI) '$(DESTDIR)$(LIBDIR)/lib$(1).so'
	@echo '$(LIBDIR)/lib$(1).so' >> '$(MANIFEST)'

endef

.PHONY: install uninstall dist deb amalgam
install: all $(AMALGAM)/scenepack.h ## install under PREFIX (/usr/local), staged in DESTDIR if set
	@install -d '$(DESTDIR)$(DATADIR)/scenepack' && : > '$(MANIFEST)' && chmod 644 '$(MANIFEST)'
	$(foreach name,$(PROGRAM_NAMES),$(call install_program,$(name)))
	$(foreach name,$(LIBRARY_NAMES),$(call install_library,$(name)))
	$(call copy,755,$(BINDIR),packaging/scenec-slurm)
	$(call copy,644,$(INCLUDEDIR),$(AMALGAM)/scenepack.h $(wildcard runtime/include/scenepack_*.h))
	$(foreach name,ScenepackConfig.cmake ScenepackConfigVersion.cmake,\
	    $(call put,644,$(LIBDIR)/cmake/Scenepack,$(name),$(FILL) packaging/$(name).in))
	$(call copy,644,$(DATADIR)/scenepack,formats/scene.schema.json $(wildcard formats/*.md))
	$(call copy,644,$(DATADIR)/doc/scenepack,LICENSE README.md CHANGELOG.md)
	$(foreach notice,$(wildcard $(NOTICES)),\
	    $(call put,644,$(DATADIR)/doc/scenepack,$(call notice_name,$(notice)),cat $(notice)))
	$(call copy,644,$(DATADIR)/doc/scenepack/docs,$(wildcard docs/*.*))
	@if [ -z '$(DESTDIR)' ] && [ -w /etc/ld.so.cache ] && [ '$(PREFIX)' = /usr/local ]; then \
	    PATH="$$PATH:/sbin" ldconfig; fi
	@echo 'installed under $(DESTDIR)$(PREFIX)'

uninstall: ## remove what `make install` put under the same PREFIX
	@while IFS= read -r file; do rm -f '$(DESTDIR)'"$$file"; done < '$(MANIFEST)'
	@rm -f '$(MANIFEST)'

amalgam: $(AMALGAM)/scenepack.h $(AMALGAM)/scenepack.c ## the runtime as two files, in build/amalgam

RUNTIME_FILES := $(shell find formats runtime/include runtime/core -type f)
$(AMALGAM)/scenepack.h: packaging/amalgamate.py $(RUNTIME_FILES)
	@mkdir -p $(@D)
	$(PYTHON) $< runtime/include/scenepack.h > $@
$(AMALGAM)/scenepack.c: packaging/amalgamate.py $(RUNTIME_FILES)
	@mkdir -p $(@D)
	$(PYTHON) $< --keep scenepack.h $(call sources,runtime/core) > $@

dist: ## archive the last commit's sources in build/
	@mkdir -p $(BUILD)
	git archive --prefix=scenepack-$(VERSION)/ -o $(BUILD)/scenepack-$(VERSION).tar.gz HEAD

deb: all ## build a Debian package in build/
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/scenepack PREFIX=/usr \
	    LIBDIR=/usr/lib/$$($(CC) -print-multiarch) ZSH_DIR=/usr/share/zsh/vendor-completions
	packaging/finish-deb $(BUILD)/deb $(VERSION)
