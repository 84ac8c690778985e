# The sample scenes. A script models each one beside a copy of its scene file, in build/demo.

DEMO  := $(BUILD)/demo
SCENE ?= house

$(DEMO)/%.json: samples/scenes/%.json samples/scenes/%.py samples/scenes/modelling.py
	@mkdir -p $(@D)
	$(PYTHON) -B samples/scenes/$*.py $(@D)
	@cp $< $@

$(DEMO)/%.spk: $(DEMO)/%.json $(BUILD)/bin/scenec
	$(BUILD)/bin/scenec $< -o $@

test-programs: $(DEMO)/house.json $(DEMO)/valley.json

.PHONY: demo
demo: ## build, compile a sample scene and open it (or SCENE=valley, outdoors; or city, in tiles)
	@echo 'building the programs'
	@$(MAKE) -s -j$$(nproc) all
	@$(MAKE) $(DEMO)/$(SCENE).spk
ifneq ($(DISPLAY)$(WAYLAND_DISPLAY),)
	$(BUILD)/bin/sceneview $(DEMO)/$(SCENE).spk
else
	$(BUILD)/bin/sceneview $(DEMO)/$(SCENE).spk --screenshot $(DEMO)/$(SCENE)-view.png
	@echo 'there is no display, so the picture is in $(DEMO)/$(SCENE)-view.png'
endif
