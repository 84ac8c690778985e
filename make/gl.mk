# The OpenGL renderer (libscenepack_gl), the viewer, and the sources that are generated for them.

GLAD ?= glad
# The viewer embeds this font. Any monospaced TrueType file will do.
FONT ?= /usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf

GL_EXTENSIONS := GL_ARB_clip_control,GL_EXT_texture_compression_s3tc,GL_EXT_texture_sRGB
GL_EXTENSIONS := $(GL_EXTENSIONS),GL_EXT_texture_filter_anisotropic
GLAD_SOURCE   := $(BUILD)/glad/src/gl.c
GLAD_OBJECT   := $(BUILD)/obj/glad.o
SHADERS       := $(wildcard runtime/gl/shaders/* tools/sceneview/shaders/*)
# `#include "shaders/mesh.vert.inc"` between braces gives that file's bytes and a NUL.
EMBEDDED      := $(addprefix $(BUILD)/generated/shaders/,$(addsuffix .inc,$(notdir $(SHADERS)))) \
                 $(BUILD)/generated/font.inc

GL_OBJECTS     := $(call objects,$(call sources,runtime/gl))
VIEWER_OBJECTS := $(call objects,$(call sources,tools/sceneview))
GL_LIB         := $(BUILD)/lib/libscenepack_gl.a
# Everything in the viewer but its main, for the tests to link. It is not installed.
VIEWER_LIB     := $(BUILD)/obj/libviewer.a
VIEWER_LIBS    := -lglfw -lEGL

.PHONY: generated
generated: $(GLAD_SOURCE) $(EMBEDDED)
all: $(GL_LIB) $(BUILD)/lib/libscenepack_gl.so $(BUILD)/bin/sceneview

# --mx keeps the function pointers in a struct. With its two entry points renamed, the loader
# cannot clash with a host's own copy of GLAD.
$(GLAD_SOURCE): make/gl.mk
	$(GLAD) --quiet --reproducible --api gl:core=3.3 --extensions $(GL_EXTENSIONS) \
	    --out-path $(BUILD)/glad c --mx
	sed -i 's/gladLoadGLContext/sp_gl_load/g' $@ $(BUILD)/glad/include/glad/gl.h

$(GLAD_OBJECT): $(GLAD_SOURCE)
	@mkdir -p $(@D)
	$(COMPILE) -w -c $< -o $@

embed = @mkdir -p $(@D) && { od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo 0; } > $@
$(BUILD)/generated/shaders/%.inc: runtime/gl/shaders/%
	$(embed)
$(BUILD)/generated/shaders/%.inc: tools/sceneview/shaders/%
	$(embed)
$(BUILD)/generated/font.inc: $(FONT)
	$(embed)

$(GL_OBJECTS) $(VIEWER_OBJECTS): | generated

$(GL_LIB): $(GL_OBJECTS) $(GLAD_OBJECT)
$(VIEWER_LIB): $(filter-out %/main.o,$(VIEWER_OBJECTS))

# Refusing undefined symbols proves that the renderer needs only the core's public API.
$(BUILD)/lib/libscenepack_gl.so.$(ABI): $(GL_OBJECTS) $(GLAD_OBJECT) $(BUILD)/lib/libscenepack.so
	$(LINK) -shared -Wl,-soname,$(@F) $(if $(SANITIZE),,-Wl,--no-undefined) $(filter %.o,$^) \
	    -L$(@D) -lscenepack -lm -o $@

$(BUILD)/bin/sceneview$(EXE): $(BUILD)/obj/tools/sceneview/main.o $(VIEWER_LIB) $(GL_LIB) $(TOOL_LIB) \
                        $(CORE_LIB)
	@mkdir -p $(@D)
	$(LINK) $^ $(VIEWER_LIBS) $(TOOL_LIBS) -o $@

# The tests and the benchmarks that link the renderer and the viewer.
VIEWER_USERS := $(BUILD)/tests/test_renderer $(BUILD)/tests/test_cameras $(BUILD)/bench/bench_render \
                $(BUILD)/bench/bench_shadows $(BUILD)/bench/bench_terrain_drawing
$(VIEWER_USERS): $(VIEWER_LIB) $(GL_LIB)
$(VIEWER_USERS): TEST_LIBS := $(VIEWER_LIBS)
$(VIEWER_USERS): BENCH_LIBS := $(VIEWER_LIBS)
$(call objects,tests/unit/test_renderer.c bench/bench_render.c bench/bench_shadows.c \
    bench/bench_terrain_drawing.c bench/viewer.c): | generated
