# Cross-builds the libraries that the tools link, from Debian's source packages, into PREFIX.
# make/windows.mk runs this once for each set of versions, and keeps the result.

HOST    := x86_64-w64-mingw32
CC      := $(HOST)-gcc-posix
CXX     := $(HOST)-g++-posix
AR      := $(HOST)-ar
SOURCES := $(PREFIX)/sources
OBJECTS := $(PREFIX)/objects
FETCH   := $(dir $(lastword $(MAKEFILE_LIST)))fetch-source
FLAGS   := -w -O2 -DNDEBUG -ffunction-sections -isystem $(PREFIX)/include

# Debian's names for them. Each one's headers go to include/, and its licence to licences/.
DIRECT     := zlib minizip cjson draco libstb libzstd meshoptimizer qhull tinyexr xxhash
WITH_CMAKE := assimp glfw3 libjpeg-turbo libwebp tiff
built       = $(patsubst %,$(PREFIX)/licences/%.txt,$(1))

.SECONDARY:
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules
$(PREFIX)/complete: $(call built,$(DIRECT) $(WITH_CMAKE))
	cp /usr/share/doc/libutfcpp-dev/copyright $(PREFIX)/licences/utfcpp.txt
	rm -rf $(SOURCES) $(OBJECTS)
	touch $@

$(SOURCES)/%/debian/copyright:
	mkdir -p $(addprefix $(PREFIX)/,include lib/pkgconfig licences)
	$(FETCH) $* $(SOURCES)

$(PREFIX)/licences/%.txt: $(SOURCES)/%/debian/copyright
	@echo 'building $* for Windows'
	@mkdir -p $(OBJECTS)/$*
	+cd $(SOURCES)/$* && { $(BUILD_$*); } > $(OBJECTS)/$*/log 2>&1 || { tail -n 30 $(OBJECTS)/$*/log; false; }
	cp $< $@

# ---- Compiled directly ----

# $(call archive,NAME,COMPILER AND FLAGS,FILES) and $(call headers,FOLDER,FILES)
archive = for file in $(3); do \
              $(firstword $(2)) $(FLAGS) $(wordlist 2,99,$(2)) -c $$file -o $(OBJECTS)/$*/$$(echo $$file | tr / _).o || exit 1; \
          done && $(AR) rcsD $(PREFIX)/lib/lib$(1).a $(OBJECTS)/$*/*.o
headers = mkdir -p $(PREFIX)/include/$(1) && cp $(2) $(PREFIX)/include/$(1)

BUILD_zlib    = $(call archive,z,$(CC) -DHAVE_UNISTD_H,*.c) && $(call headers,,zlib.h zconf.h)
BUILD_cjson   = $(call archive,cjson,$(CC) -DCJSON_HIDE_SYMBOLS,cJSON.c) && $(call headers,cjson,cJSON.h)
BUILD_xxhash  = $(call archive,xxhash,$(CC),xxhash.c) && $(call headers,,xxhash.h)
BUILD_tinyexr = $(call archive,tinyexr,$(CXX) -O1,tinyexr.cc) && $(call headers,,tinyexr.h)
BUILD_meshoptimizer = $(call archive,meshoptimizer,$(CXX),src/*.cpp) && $(call headers,,src/meshoptimizer.h)
BUILD_libzstd = $(call archive,zstd,$(CC) -DZSTD_DISABLE_ASM,lib/common/*.c lib/*compress/*.c) && \
                $(call headers,,lib/zstd.h lib/zstd_errors.h)
BUILD_minizip = $(call archive,minizip,$(CC),unzip.c ioapi.c) && $(call headers,,unzip.h ioapi.h) && \
                printf 'Name: minizip\nDescription:\nVersion: 1\nLibs: -lminizip\n' > $(PREFIX)/lib/pkgconfig/minizip.pc

# The order of Qhull's merges must not depend on the C library's way of sorting equal items.
BUILD_qhull = $(call archive,qhull_r,$(CC) -Dqsort=sp_sort,src/libqhull_r/*_r.c) && \
              $(call headers,libqhull_r,src/libqhull_r/*.h)

STB_PARTS    := image image_write image_resize dxt truetype
BUILD_libstb  = $(call archive,stb,$(CC) -x c -fwrapv -include string.h \
                    $(foreach part,$(shell echo $(STB_PARTS) | tr a-z A-Z),-DSTB_$(part)_IMPLEMENTATION),\
                    $(STB_PARTS:%=stb_%.h)) && $(call headers,stb,*.h)

# Only the decoder, with the features of Debian's own build but its transcoder.
DRACO_FILES = $$(find $(addprefix src/draco/,attributes compression core mesh metadata point_cloud) \
                  -name '*.cc' ! -name '*test*' ! -name '*encode.cc' ! -name '*encoder.cc' \
                  ! -name '*encoders*' ! -name '*encoding*' ! -name '*encoder_[if]*')
BUILD_draco = grep -v TRANSCODER /usr/include/draco/draco_features.h > src/draco/draco_features.h && \
              $(call archive,draco,$(CXX) -Isrc -O1,$(DRACO_FILES)) && \
              cd src && find draco -name '*.h' -exec cp --parents -t $(PREFIX)/include {} +

# ---- With CMake ----

# $(call cmake,OPTIONS TO TURN OFF,MORE ARGUMENTS). Without PKG_CONFIG_LIBDIR, the host's libraries
# would be found.
cmake = PKG_CONFIG_LIBDIR=$(PREFIX)/lib/pkgconfig cmake -S . -B $(OBJECTS)/$* \
            -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=x86_64 \
            -DCMAKE_C_COMPILER=$(CC) -DCMAKE_CXX_COMPILER=$(CXX) -DCMAKE_RC_COMPILER=$(HOST)-windres \
            -DCMAKE_FIND_ROOT_PATH=$(PREFIX) -DCMAKE_PREFIX_PATH=$(PREFIX) -DCMAKE_INSTALL_PREFIX=$(PREFIX) \
            $(foreach kind,INCLUDE LIBRARY PACKAGE,-DCMAKE_FIND_ROOT_PATH_MODE_$(kind)=ONLY) \
            -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=OFF \
            -DCMAKE_C_FLAGS_RELEASE='$(FLAGS)' -DCMAKE_CXX_FLAGS_RELEASE='$(FLAGS) -O1' \
            $(patsubst %,-D%=OFF,$(1)) $(2) && $(MAKE) -C $(OBJECTS)/$* install

BUILD_glfw3         = $(call cmake,$(addprefix GLFW_BUILD_,EXAMPLES TESTS DOCS)) && \
                      mv $(PREFIX)/lib/libglfw3.a $(PREFIX)/lib/libglfw.a
BUILD_libjpeg-turbo = $(call cmake,ENABLE_SHARED WITH_SIMD WITH_TURBOJPEG)
BUILD_libwebp       = $(call cmake,$(addprefix WEBP_BUILD_,ANIM_UTILS CWEBP DWEBP GIF2WEBP IMG2WEBP VWEBP \
                          WEBPINFO WEBPMUX LIBWEBPMUX EXTRAS) WEBP_USE_THREAD)
BUILD_tiff          = $(call cmake,cxx tiff-tools tiff-tests tiff-contrib tiff-docs)

# Scenepack reads glTF, FBX, OBJ and PLY itself, and IFC's reader is a quarter of Assimp's build.
# Debian's Assimp asks for Draco, which only its glTF reader uses.
BUILD_assimp = mkdir -p $(PREFIX)/lib/cmake/draco && touch $(PREFIX)/lib/cmake/draco/draco-config.cmake && \
               cp -r /usr/include/utf8cpp/* include && \
               $(call cmake,$(patsubst %,ASSIMP_BUILD_%_IMPORTER,GLTF FBX OBJ PLY IFC) \
                   $(addprefix ASSIMP_,BUILD_TESTS BUILD_ASSIMP_TOOLS BUILD_ZLIB WARNINGS_AS_ERRORS),\
                   -DASSIMP_NO_EXPORT=ON)

$(call built,minizip tinyexr): $(call built,zlib)
$(call built,tiff): $(call built,zlib libzstd libjpeg-turbo libwebp)
$(call built,assimp): $(call built,minizip libstb)
