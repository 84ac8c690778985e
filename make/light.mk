# Baked light and reflections beside Blender's Cycles. Only these targets need Blender.

in_blender = @PYTHONDONTWRITEBYTECODE=1 blender --background --factory-startup --python-exit-code 1 --python $(1) \
    -- $(BUILD) >$(BUILD)/cycles.log; status=$$?; sed -n 's/^| //p' $(BUILD)/cycles.log; exit $$status

.PHONY: bench-cycles bench-reflections
bench-cycles: $(BUILD)/bin/scenec $(BUILD)/bin/scenedump ## bake one room with scenec and with Cycles
	$(call in_blender,bench/cycles.py)

bench-reflections: $(addprefix $(BUILD)/bin/,scenec scenedump sceneview) ## compare a glossy room with Cycles' pictures of it
	$(call in_blender,bench/cycles_reflections.py)
