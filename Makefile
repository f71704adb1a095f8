EXTENSION = dtree
MODULE_big = dtree
DATA = $(wildcard sql/*.sql)

PG_CONFIG ?= pg_config
BUILD ?= build
JOBS ?= $(shell nproc)
# PGXS would otherwise use the compiler that built the server, which may not be installed.
override CXX := $(CXX)
export CXX

objects = $(patsubst %.cpp,$(1)/%.o,$(wildcard $(2)))
SERVER_BUILD := $(BUILD)/pg$(shell $(PG_CONFIG) --version 2>/dev/null | cut -d ' ' -f 2)
SERVER_BUILD := $(SERVER_BUILD)$(if $(findstring --enable-cassert,$(shell $(PG_CONFIG) --configure 2>/dev/null)),-cassert)
CORE_OBJS = $(call objects,$(BUILD),src/*/*.cpp src/*/*/*.cpp)
OBJS = $(CORE_OBJS) $(call objects,$(SERVER_BUILD),extension/*.cpp extension/*/*.cpp)
SCHEMA_HEADER = $(BUILD)/generated/io/stored_generated.h

CORE_LIBS = -lhwy -lhwy_contrib -lxxhash -lfmt -pthread
SHLIB_LINK = $(CORE_LIBS) -Wl,--version-script=extension/exports.map
override COMPILER = $(CXX) $(EXTRA_FLAGS)
EXTRA_CLEAN = $(BUILD)
# PGXS would compile the bitcode without the flags below.
override with_llvm = no

PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifdef PGXS
include $(PGXS)
else
all install:
	$(error PostgreSQL's server headers are missing: run scripts/install-packages build)
endif

# Fused multiply-add is disabled, so that the same rows give the same model on every processor.
# PostgreSQL's headers are on the extension's include path only, so the core cannot use them.
# Loop vectorization is enabled. SLP vectorization is not, because it moves values through the
# stack and causes store-forwarding stalls.
OPTIMIZE ?= -O2 -ftree-vectorize -fno-tree-slp-vectorize -g1
LANGUAGE_FLAGS = -std=c++20 -Isrc -isystem $(BUILD)/generated -DNDEBUG -ffp-contract=off \
	-Wall -Wextra -Wshadow
SERVER_FLAGS = -Iextension -isystem $(includedir_server)
COMPILE = $(CXX) $(LANGUAGE_FLAGS) $(OPTIMIZE) $(EXTRA_FLAGS) -fPIC -fvisibility=hidden \
	-fvisibility-inlines-hidden -MD -MP
define compile
@mkdir -p $(@D)
$(COMPILE) $(1) -include $(BUILD)/prelude.h -c $< -o $@
endef

$(SERVER_BUILD)/%.o: %.cpp $(BUILD)/prelude.h.gch | $(SCHEMA_HEADER)
	$(call compile,$(SERVER_FLAGS))

$(BUILD)/%.o: %.cpp $(BUILD)/prelude.h.gch | $(SCHEMA_HEADER)
	$(call compile,$(TEST_FLAGS))

$(BUILD)/prelude.h.gch: src/common/prelude.h
	@mkdir -p $(@D)
	cp $< $(@D)
	$(COMPILE) -x c++-header $(@D)/prelude.h -o $@

$(SCHEMA_HEADER): src/io/stored.fbs
	flatc --cpp -o $(@D) $<

# All servers and compilers share the path dtree.so, so it is relinked when either changes.
dtree.so: build/linked extension/exports.map
build/linked: FORCE
	@mkdir -p build; echo $(SERVER_BUILD) | cmp -s - $@ || echo $(SERVER_BUILD) >$@

-include $(OBJS:.o=.d)

VERSION_NUMBER = $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" dtree.control)
RELEASE = dtree-$(VERSION_NUMBER)
WITH_SERVER = PG_CONFIG=$(PG_CONFIG) scripts/with-server
.PHONY: FORCE core demo dist deb

core: $(CORE_OBJS)

# A target that installs packages runs make recursively, because PGXS may have been missing before.
demo:
	@scripts/install-packages build
	@$(MAKE) -s -j$(JOBS) all
	@$(WITH_SERVER) psql -X -q -v ON_ERROR_STOP=1 -P pager=off -f scripts/demo.sql

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(RELEASE)/ -o $(BUILD)/$(RELEASE).zip HEAD

deb:
	@scripts/install-packages build deb
	rm -rf $(BUILD)/deb && mkdir -p $(BUILD)/deb/$(RELEASE)
	cp -r Makefile README.md CHANGELOG.md dtree.control debian docs extension sql src test $(BUILD)/deb/$(RELEASE)
	cd $(BUILD)/deb/$(RELEASE) && unset MAKEFLAGS BUILD && touch debian/control && pg_buildext updatecontrol && dpkg-buildpackage -b -us -uc

include test/checks.mk
