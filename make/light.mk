# The light baker beside Blender's Cycles. Only this target needs Blender.

.PHONY: bench-cycles
bench-cycles: $(BUILD)/bin/scenec $(BUILD)/bin/scenedump ## bake one room with scenec and with Cycles
	@blender --background --factory-startup --python-exit-code 1 --python bench/cycles.py \
	    -- $(BUILD) >$(BUILD)/cycles.log; status=$$?; sed -n 's/^| //p' $(BUILD)/cycles.log; exit $$status
