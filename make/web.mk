# The npm package and the web viewer. Their sources are copied from bindings/web to build/web, where
# npm's packages and all that is generated lie beside them. No other goal needs npm.

WEB         := $(BUILD)/web
WEB_SOURCES := $(shell find bindings/web -type f ! -name '*.py' ! -name 'package*.json')
WEB_COPIES  := $(WEB_SOURCES:bindings/web/%=$(WEB)/%)
NPM_PACKAGE := $(BUILD)/scenepack-$(VERSION).tgz
WASM_CC     ?= clang --target=wasm32-wasi
PORT        ?= 8000

# Debian's npm conflicts with other builds of Node, which bring their own.
PACKAGES_npm := clang lld wasi-libc libclang-rt-dev-wasm32 $(if $(shell command -v npm),,nodejs npm)
PACKAGES_web      := $(PACKAGES_npm)
PACKAGES_demo-web := $(PACKAGES_npm)
PACKAGES_test-web := $(PACKAGES_npm) chromium
PACKAGES_bench    += $(PACKAGES_npm)

# ---- The runtime as WebAssembly ----

WASM_FLAGS   := $(LANGUAGE) -I. -Iruntime/include -msimd128 -mbulk-memory -mnontrapping-fptoint -DNDEBUG
WASM_SOURCES := $(call sources,runtime/core) runtime/gl/s3tc.c \
                $(filter-out %/codecs.c,$(call sources,runtime/download))
WASM_OBJECTS := $(WASM_SOURCES:%.c=$(BUILD)/obj/wasm/%.o)
# The module is kept under 120 KB gzipped. Only the loops of rays, checks and light keep their inlining.
WASM_HOT     := $(addprefix runtime/core/,collide/traversal.c collide/ray.c collide/ray_descent.c world/world_rays.c \
                    world/world_scope.c pack/xxh32.c vis/occlusion.c) runtime/download/% runtime/gl/%
# The module holds just the functions that the TypeScript calls.
WASM_EXPORTS  = $(filter-out memory,$(sort $(shell grep -rhoE 'api\.\w+' bindings/web/src | cut -d . -f 2)))

$(BUILD)/obj/wasm/%.o: %.c
	@mkdir -p $(@D)
	$(WASM_CC) $(WASM_FLAGS) $(WARNINGS) $(if $(filter $(WASM_HOT),$<),-Os,-Oz) -MMD -MP -c $< -o $@

# Its stack lies first so that an overflow traps. What is left
# undefined is imported: the three decoders of runtime/download/codecs.h.
$(WEB)/src/scenepack.wasm: $(WASM_OBJECTS) $(filter bindings/web/src/%.ts,$(WEB_SOURCES))
	@mkdir -p $(@D)
	$(WASM_CC) -nostartfiles $(WASM_OBJECTS) $(WASM_EXPORTS:%=-Wl,--export=%) -o $@ \
	    -Wl,--no-entry,--strip-all,--compress-relocations -Wl,--import-undefined,--stack-first,-z,stack-size=262144

$(WEB)/src/native.ts: bindings/web/generate.py $(wildcard runtime/include/*.h runtime/include/*/*.h)
	@mkdir -p $(@D)
	$(PYTHON) $< $(WASM_CC) $(WASM_FLAGS) > $@

# ---- The package ----

$(WEB_COPIES): $(WEB)/%: bindings/web/%
	@mkdir -p $(@D) && cp $< $@

$(WEB)/node_modules/.installed: bindings/web/package.json bindings/web/package-lock.json
	@command -v npm > /dev/null || { echo 'this needs npm; `make deps npm` installs it' >&2; exit 1; }
	@mkdir -p $(WEB) && cp $^ $(WEB)
	cat $^ | cmp -s - $@ || (cd $(WEB) && npm ci --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error)
	@cat $^ > $@

WEB_INPUTS := $(WEB_COPIES) $(WEB)/src/scenepack.wasm $(WEB)/src/native.ts $(WEB)/node_modules/.installed
WEB_CODE   := $(filter-out $(WEB)/test/%,$(WEB_INPUTS))
WEB_BIN    := node_modules/.bin
ESBUILD    := $(WEB_BIN)/esbuild --bundle --format=esm --target=es2022 --log-level=warning \
              --loader:.wasm=base64 --loader:.glsl=text
# The licences of what is bundled.
notices = for name in $(1); do echo "$$name:"; cat node_modules/$$name/LICENSE*; echo; done

$(NPM_PACKAGE): $(WEB_CODE) LICENSE
	rm -rf $(WEB)/package $(WEB)/types && mkdir $(WEB)/package
	cd $(WEB) && $(WEB_BIN)/tsc
	cd $(WEB) && $(ESBUILD) src/index.ts src/three/index.ts --splitting --external:three --outdir=package/dist
	cp -r $(WEB)/types/src/. $(WEB)/package/dist
	cp bindings/web/package.json bindings/web/README.md $(WEB)/package
	{ cat LICENSE; echo; cd $(WEB); $(call notices,fzstd meshoptimizer); } > $(WEB)/package/LICENSE
	cd $(WEB)/package && npm pkg delete devDependencies && npm pkg set version=$(VERSION) && \
	    npm pack --loglevel=error --pack-destination '$(abspath $(BUILD))' > /dev/null

.PHONY: npm web demo-web test-web bench-web
npm: ## make the npm package, as build/scenepack-VERSION.tgz
	@$(MAKE) -s -j$$(nproc) $(NPM_PACKAGE)
	@echo 'wrote $(NPM_PACKAGE)'

# ---- The viewer ----

$(WEB)/viewer.html: $(WEB_CODE) LICENSE
	cd $(WEB) && $(ESBUILD) viewer/main.ts --minify --legal-comments=none --outfile=viewer.js
	{ echo '/*'; cat LICENSE; cd $(WEB); $(call notices,three fzstd meshoptimizer); echo '*/'; } >> $(WEB)/viewer.js
	sed -e '/^@SCRIPT@$$/{r $(WEB)/viewer.js' -e 'd}' $(WEB)/viewer/page.html > $@

# scenedump holds the page that `make web` last left here, or none. No rule makes this file, so that
# a plain build never runs npm.
WEB_PAGE ?= $(WEB)/page.html
$(TOOL_LIB): $(BUILD)/obj/viewer_page.o
$(BUILD)/obj/viewer_page.o: $(wildcard $(WEB_PAGE))
	@mkdir -p $(@D)
	{ echo 'const unsigned char sp_viewer_page[] = {'; cat $^ < /dev/null | od -An -v -tu1 | \
	    sed 's/[0-9][0-9]*/&,/g'; echo '0};'; } | $(CC) $(CODEGEN) -x c -c - -o $@

web: ## build the web viewer into scenedump, for --export site/index.html
	@$(MAKE) -s -j$$(nproc) $(WEB)/viewer.html
	@cmp -s $(WEB)/viewer.html $(WEB_PAGE) || cp $(WEB)/viewer.html $(WEB_PAGE)
	@$(MAKE) -s -j$$(nproc) tools

demo-web: web ## serve a sample scene in the web viewer, at http://127.0.0.1:8000 (PORT=N for another)
	@$(MAKE) $(DEMO)/$(SCENE).spk
	$(BUILD)/bin/scenedump $(DEMO)/$(SCENE).spk --export $(DEMO)/site/index.html
	$(PYTHON) -m http.server --bind 127.0.0.1 --directory $(DEMO)/site $(PORT)

# ---- Tests and figures ----

WEB_PACKS   := $(WEB)/packs
WEB_PROJECT := $(WEB)/project
WEB_TESTED  := $(addprefix $(WEB_PACKS)/,house.spk hills.spk workshop.spk workshop.spkz village.spk village.spkz)

$(WEB_PACKS)/workshop.json $(WEB_PACKS)/village.json &: bindings/web/test/workshop.py samples/scenes/modelling.py
	@mkdir -p $(@D)
	$(PYTHON) -B $< $(@D)
$(WEB_PACKS)/%.spk: $(WEB_PACKS)/%.json $(BUILD)/bin/scenec
	$(BUILD)/bin/scenec -q $< -o $@
$(WEB_PACKS)/house.spk: $(DEMO)/house.json $(BUILD)/bin/scenec
	$(BUILD)/bin/scenec -q $< --preset draft --set light.texels_per_metre=5 --set light.samples=8 \
	    --set light.probe_budget=1500 -o $@
$(WEB_PACKS)/hills.spk: tests/golden/hills.spk
	@mkdir -p $(@D) && cp $< $@
$(WEB_PACKS)/%.spkz: $(WEB_PACKS)/%.spk $(BUILD)/bin/scenedump
	$(BUILD)/bin/scenedump -q $< --export $@

$(WEB)/linted: $(WEB_INPUTS)
	cd $(WEB) && $(WEB_BIN)/eslint --max-warnings 0 src viewer bench test
	@touch $@

# An empty project installs the tarball. three.js and the tools are those of the lock file.
$(WEB_PROJECT)/package.json: $(NPM_PACKAGE) $(filter $(WEB)/test/%,$(WEB_COPIES))
	rm -rf $(@D) && cp -r $(WEB)/test $(@D) && echo '{"type": "module"}' > $@
	cd $(@D) && npm install --offline --no-audit --no-fund --loglevel=error '$(abspath $<)' > /dev/null
	ln -s ../../node_modules/three $(@D)/node_modules/three
	cd $(@D) && ../$(WEB_BIN)/tsc --noEmit --strict --target es2022 --module nodenext --types three consumer.ts

test-web: web ## lint the npm package, and test its tarball in Node and Chromium (ONLY=word picks a file)
	@$(MAKE) -s -j$$(nproc) all $(WEB_TESTED) $(WEB)/linted $(WEB_PROJECT)/package.json
	@cd $(WEB_PROJECT) && for file in $(ONLY)*.test.js; do \
	    SCENEPACK_BIN='$(abspath $(BUILD))/bin' SCENEPACK_PACKS='$(abspath $(WEB_PACKS))' \
	    SCENEPACK_WASM=../src/scenepack.wasm timeout 900 node --test-reporter=spec $$file || exit 1; done

bench-web: $(WEB_CODE) tools $(DEMO)/house.json ## measure the npm package against three-mesh-bvh (SCENES adds scenes)
	@cd $(WEB) && $(ESBUILD) bench/bench.ts --platform=node --outfile=bench.js
	@rm -rf $(WEB)/measured
	@$(foreach scene,$(DEMO)/house.json $(SCENES),$(BUILD)/bin/scenec -q $(scene) --no-light --no-lod --no-vis \
	    --set textures.storage=reference -o $(WEB)/measured/$(basename $(notdir $(scene))).spk &&) true
	@node $(WEB)/bench.js $(WEB)/src/scenepack.wasm $(WEB)/measured/*.spk

bench: $(if $(ONLY),,bench-web)
