# The samples: a program for each samples/*.c, built on the public headers alone.

SAMPLES    := $(patsubst samples/%.c,$(BUILD)/samples/%,$(wildcard samples/*.c))
GL_SAMPLES := $(filter $(BUILD)/samples/gl_% $(BUILD)/samples/game,$(SAMPLES))

.PHONY: samples
samples: $(SAMPLES) ## build the sample programs
test-programs: samples

$(GL_SAMPLES): $(GL_LIB)
$(GL_SAMPLES): SAMPLE_LIBS := $(GL_LIB) -lglfw -lGL

$(SAMPLES): $(BUILD)/samples/%: $(BUILD)/obj/samples/%.o $(CORE_LIB)
	@mkdir -p $(@D)
	$(LINK) $< $(SAMPLE_LIBS) $(CORE_LIB) -lm -o $@
