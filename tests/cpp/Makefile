# Builds the core's tests, with no R in them, under the address and undefined-behaviour sanitisers.
BUILD = build
SANITISE = -fsanitize=address,undefined -fno-sanitize-recover=all
# Flattened functions take minutes to compile with the sanitisers' checks in them.
NOT_FLAT = -Dflatten=hot
CXXFLAGS = -std=c++17 -O1 -g1 -Wall -Wextra -Werror -D_GLIBCXX_ASSERTIONS -I../../src \
  $(NOT_FLAT) $(if $(EIGEN),-isystem "$(EIGEN)")
OBJECTS = $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard *.cpp))

$(BUILD)/core-tests: $(OBJECTS)
	$(CXX) $(SANITISE) -o $@ $^

$(BUILD)/main.o: main.cpp
	mkdir -p $(BUILD)
	$(CXX) $(CXXFLAGS) -O0 -c -o $@ $<

$(BUILD)/%.o: %.cpp
	mkdir -p $(BUILD)
	$(CXX) $(CXXFLAGS) $(SANITISE) -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d)
