# The scene file's generated documents, and the checks that are too slow or need too much for
# `make test`.

.PHONY: scene-docs test-farm test-install bench-props
scene-docs: $(BUILD)/bin/scenec ## remake the JSON Schema and docs/scene-file.md's tables
	$< --describe schema > formats/scene.schema.json
	sed -i '/^<!-- make scene-docs/q' docs/scene-file.md
	{ echo; $< --describe markdown; } >> docs/scene-file.md

test-farm: $(BUILD)/bin/scenec ## bake in shards on a private one-node Slurm, and compare the bytes
	tests/farm/run $(BUILD)

test-install: all amalgam ## install, package, and build programs against the result
	MAKE='$(MAKE)' tests/install/run $(BUILD)

bench-props: $(BUILD)/bin/scenec ## time a batch of 1,000 small props beside gltfpack
	@$(PYTHON) bench/props.py $<
