# Tests, benchmarks and linters. docs/development.md lists the targets.
.PHONY: test unit-test sql-test server-test test-cassert stress matrix bench fuzz sanitize sanitize-server lint tidy

MODULE_TEST_OBJS = $(patsubst %/,$(BUILD)/%.o,$(sort $(dir $(wildcard test/unit/*/*.cpp))))
UNIT_OBJS = $(call objects,$(BUILD),test/unit/*.cpp) $(MODULE_TEST_OBJS)
CLIENT_OBJS = $(call objects,$(BUILD),test/client/*.cpp)
FUZZ_OBJS = $(call objects,$(BUILD),test/fuzz/*.cpp test/unit/table.cpp)
CLIENT_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libpq))
$(BUILD)/test/%.o: private TEST_FLAGS = $(CLIENT_FLAGS) $(subst -O2,-O1,$(filter -O%,$(OPTIMIZE)))

# The per-module tests are numerous and fast, so each directory is built as one translation unit,
# with -O0 and a precompiled header.
MODULE_TEST_COMPILE = $(COMPILE) -O0 -Itest/unit
$(MODULE_TEST_OBJS): $(BUILD)/%.o: % $(BUILD)/test/prelude.h.gch | $(SCHEMA_HEADER)
	@mkdir -p $(@D)
	printf '#include "%s"\n' $(wildcard $*/*.cpp $*/*/*.cpp) >$(@:.o=.cpp)
	$(MODULE_TEST_COMPILE) -I. -include $(BUILD)/test/prelude.h -c $(@:.o=.cpp) -o $@

$(BUILD)/test/prelude.h.gch: src/common/prelude.h
	@mkdir -p $(@D)
	(cat $<; echo '#include <gtest/gtest.h>') >$(@D)/prelude.h
	$(MODULE_TEST_COMPILE) -x c++-header $(@D)/prelude.h -o $@

-include $(patsubst %.o,%.d,$(UNIT_OBJS) $(CLIENT_OBJS) $(FUZZ_OBJS))

# The core comes first, so that the linker keeps its optimized copies of inline functions.
$(BUILD)/unit-tests: $(CORE_OBJS) $(UNIT_OBJS)
	$(COMPILER) $^ -lgtest_main -lgtest -lrapidcheck $(CORE_LIBS) -o $@

$(BUILD)/client-tests: $(CLIENT_OBJS)
	$(COMPILER) $^ -lpq -lgtest_main -lgtest -pthread -o $@

# A sanitized build spends most of its time on headers, so the fuzzer compiles each directory of the
# core as one translation unit. Files that use Highway include themselves once per instruction set,
# so they are compiled separately.
VECTORIZED := $(shell grep -rl --include='*.cpp' hwy/highway.h src extension test)
CORE_DIRECTORY_OBJS = $(patsubst %/,$(BUILD)/%.o,$(sort $(dir $(wildcard src/*/*.cpp))))
$(CORE_DIRECTORY_OBJS): $(BUILD)/%.o: % | $(SCHEMA_HEADER)
	@mkdir -p $(@D)
	printf '#include "%s"\n' $(filter-out $(VECTORIZED),$(wildcard $*/*.cpp $*/*/*.cpp)) >$(@:.o=.cpp)
	$(COMPILE) -I. -Wno-shadow -include src/common/prelude.h -c $(@:.o=.cpp) -o $@

-include $(CORE_DIRECTORY_OBJS:.o=.d)

$(BUILD)/fuzzer: $(FUZZ_OBJS) $(CORE_DIRECTORY_OBJS) $(call objects,$(BUILD),$(filter src/%,$(VECTORIZED)))
	$(COMPILER) -fsanitize=fuzzer $^ $(CORE_LIBS) -o $@

test:
	@scripts/install-packages build test
	@$(MAKE) -s -j$(JOBS) all $(BUILD)/unit-tests $(BUILD)/client-tests
	@$(MAKE) -s unit-test server-test

unit-test: $(BUILD)/unit-tests
	RC_PARAMS="seed=1" $(BUILD)/unit-tests --gtest_brief=1

sql-test: all
	$(WITH_SERVER) scripts/server-tests

server-test: all $(BUILD)/client-tests
	$(WITH_SERVER) scripts/server-tests $(BUILD)/client-tests

# The extension is compiled against that server's headers, so the assertions in its macros run too.
test-cassert:
	@scripts/install-packages build test cassert
	@pg_config=$$(PG_CONFIG=$(PG_CONFIG) JOBS=$(JOBS) scripts/build-cassert-server) && \
		$(MAKE) -s -j$(JOBS) sql-test PG_CONFIG="$$pg_config"

stress: all
	FULL=1 $(WITH_SERVER) /usr/bin/python3 -B -m unittest discover -s test/cluster

VERSIONS ?= 14 15 16 17 18
matrix:
	@scripts/install-packages build test sanitize arm
	scripts/test-versions $(VERSIONS)
	CXX=clang++ BUILD=$(BUILD)/clang scripts/test-versions $(VERSIONS)
	$(MAKE) -s -j$(JOBS) core CXX=aarch64-linux-gnu-g++ BUILD=$(BUILD)/arm64 \
		EXTRA_FLAGS="-Werror -Wno-psabi -idirafter /usr/include"

bench:
	@scripts/install-packages build
	@scripts/install-conda-packages $(BUILD)/peers test/bench/peers.txt
	@$(MAKE) -s -j$(JOBS) all
	@SERVER_OPTIONS="-c shared_buffers=2GB" $(WITH_SERVER) $(BUILD)/peers/bin/python test/bench/main.py $(BENCH)

SANITIZED_LEVEL ?= -O1
SANITIZED = $(MAKE) -s -j$(JOBS) CXX=clang++ OPTIMIZE="$(SANITIZED_LEVEL) -g1" BUILD=$(BUILD)/$(1) \
	EXTRA_FLAGS="-DWITH_SANITIZER -fsanitize=$(2) -fno-sanitize-recover=all"
WITH_ASAN = $(call SANITIZED,asan,address -fsanitize=undefined -fsanitize=fuzzer-no-link \
	-fsanitize-ignorelist=test/fuzz/ignored.txt)
FUZZ_SECONDS ?= 600

fuzz:
	@scripts/install-packages build test sanitize
	@+$(WITH_ASAN) $(BUILD)/asan/fuzzer
	test/fuzz/run $(BUILD)/asan/fuzzer $(FUZZ_SECONDS)

sanitize:
	@scripts/install-packages build test sanitize
	@+$(WITH_ASAN) unit-test
	@+$(call SANITIZED,tsan,thread) unit-test

sanitize-server:
	@scripts/install-packages build test sanitize
	@+scripts/with-asan $(WITH_ASAN) sql-test

lint:
	@scripts/install-packages build test lint
	@scripts/install-conda-packages $(BUILD)/linters scripts/linters.txt
	clang-format --dry-run -Werror $(SOURCES) $(wildcard src/*/*.h src/*/*/*.h extension/*.h extension/*/*.h test/*/*.h test/*/*/*.h test/*/*/*/*.h)
	shellcheck .ci/run test/fuzz/run test/cluster/upgrade $(filter-out %.sql %.txt,$(wildcard scripts/*))
	$(BUILD)/linters/bin/ruff check
	$(BUILD)/linters/bin/ruff format --check
	$(BUILD)/linters/bin/mypy
	@$(MAKE) -s -k -j$(JOBS) tidy

# clang-tidy spends ten seconds on the standard headers alone, so it checks each top-level directory
# as one translation unit, apart from the files that use Highway.
SOURCES = $(wildcard src/*/*.cpp src/*/*/*.cpp extension/*.cpp extension/*/*.cpp test/*/*.cpp test/*/*/*.cpp test/*/*/*/*.cpp)
TIDY = clang-tidy --quiet $(1) -- $(LANGUAGE_FLAGS) $(SERVER_FLAGS) $(CLIENT_FLAGS) -Itest/unit -Wno-shadow
tidy: $(addprefix tidy-part/,src test extension) $(addprefix tidy/,$(VECTORIZED))
tidy-part/%: $(SCHEMA_HEADER)
	printf '#include "%s"  // NOLINT(bugprone-suspicious-include)\n' \
		$(filter $*/%,$(filter-out $(VECTORIZED),$(SOURCES))) >$(BUILD)/$*.cpp
	$(call TIDY,--config-file=.clang-tidy $(BUILD)/$*.cpp) -I.
tidy/%: $(SCHEMA_HEADER)
	$(call TIDY,$*)
