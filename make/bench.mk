# The benchmarks: a program for each bench/bench_*.c, linked with the other files there.
# Embree and Bullet are their peers, and nothing else in the project needs them.

BENCHES   := $(patsubst bench/%.c,$(BUILD)/bench/%,$(wildcard bench/bench_*.c))
PICKED     = $(if $(ONLY),$(filter $(BUILD)/bench/bench_$(ONLY)%,$(BENCHES)),$(BENCHES))
BENCH_LIB := $(BUILD)/obj/libbench.a
PEER_LIBS := -lembree3 -lBulletCollision -lLinearMath -lstdc++

$(BUILD)/obj/bench/%.o: bench/%.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++11 -Wall -Wextra $(INCLUDES) $(CODEGEN) $(CFLAGS) -MMD -MP -c $< -o $@ \
	    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags bullet))

$(BENCH_LIB): $(call objects,$(filter-out bench/bench_%,$(wildcard bench/*.c))) \
              $(patsubst %.cpp,$(BUILD)/obj/%.o,$(wildcard bench/*.cpp))

# A benchmark that needs more lists it as a prerequisite, and sets BENCH_LIBS for its own target.
$(BENCHES): $(BUILD)/bench/%: $(BUILD)/obj/bench/%.o $(BENCH_LIB) $(TOOL_LIB) $(CORE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) -Wl,--start-group $(filter %.a,$^) -Wl,--end-group \
	    $(BENCH_LIBS) $(PEER_LIBS) $(TOOL_LIBS) -o $@

.PHONY: bench bench-programs
bench-programs: tools $(PICKED)

bench: ## measure against Embree and Bullet (SCENES="a.glb b.obj" adds scenes, ONLY=word picks one)
	$(if $(PICKED),,$(error ONLY must be one of: $(BENCHES:$(BUILD)/bench/bench_%=%)))
	@$(MAKE) -s -j$$(nproc) bench-programs
	@failed=0; for bench in $(PICKED); do $$bench $(SCENES) || failed=1; done; exit $$failed
