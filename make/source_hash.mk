# The hash of everything that the compiler is made from, for the keys of its cache.

HASHED_SOURCES := $(sort $(shell find formats runtime/core runtime/include tools/common tools/scenec \
                      tools/lodgen tools/pvsgen -name '*.[ch]' -o -name '*.cpp' -o -name '*.inc'))
# stb and tinyexr lie wholly in their headers, and Draco's version is one.
HASHED_HEADERS := stb/stb_image.h stb/stb_image_resize.h stb/stb_dxt.h tinyexr.h draco/core/draco_version.h
SOURCE_HASH    := $(BUILD)/generated/source_hash.inc

$(SOURCE_HASH): $(HASHED_SOURCES)
	@mkdir -p $(@D)
	@headers=$$(for name in $(HASHED_HEADERS); do echo "#include <$$name>" | \
	     $(CC) $(CPPFLAGS) -E -H -x c - 2>&1 > /dev/null | sed -n '1s/^\. //p'; done) && \
	 cat $^ $$headers | sha256sum | sed 's/\([0-9a-f]*\).*/"\1"/' > $@

generated $(call objects,tools/scenec/pipeline/compiler_key.c): $(SOURCE_HASH)
