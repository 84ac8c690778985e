# The sample game, and the sample that finds paths with Recast.

GAME      := $(BUILD)/samples/game
GAME_DATA := $(BUILD)/demo

$(GAME_DATA)/game.json: $(GAME_DATA)/house.json
$(GAME_DATA)/pavilion.json: samples/scenes/pavilion.json $(GAME_DATA)/game.json
	@cp $< $@

$(BUILD)/samples/navigate: samples/navigate.cpp $(CORE_LIB)
	@mkdir -p $(@D)
	$(CXX) -std=c++11 $(filter-out %-prototypes,$(WARNINGS)) -Iruntime/include $(CODEGEN) \
	    $(CFLAGS) $(LDFLAGS) $^ -lRecast -lDetour -o $@

samples: $(BUILD)/samples/navigate
test-programs: $(GAME_DATA)/pavilion.json

.PHONY: game
game: $(GAME) $(GAME_DATA)/game.spk $(GAME_DATA)/pavilion.spk ## build the sample game and play it
	$^ $(if $(DISPLAY)$(WAYLAND_DISPLAY),,--headless)
