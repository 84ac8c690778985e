# A contact sheet of scenes, each compiled with no settings. FLAGS go to scenec, and GALLERY is the
# folder for the results.

.PHONY: gallery
gallery: export GALLERY_SCENES := $(value SCENES)
gallery: export GALLERY_FLAGS := $(value FLAGS)
gallery: export GALLERY_FOLDER := $(GALLERY)
gallery: $(BUILD)/bin/scenec $(BUILD)/bin/sceneview ## make a contact sheet of SCENES="a.glb b.fbx"
	@$(PYTHON) -B tools/gallery/gallery.py $(BUILD) $(FONT)

# Make would expand a name such as $$(x).glb when it passed these on.
unexport SCENES FLAGS
