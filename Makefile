# Each target installs what is missing and builds first.

# One of the presets in CMakePresets.json that build in build/.
PRESET ?= default

.PHONY: build test demo deb campaign build-sanitize sanitize fuzz dependencies clean

build: dependencies
	cmake --preset $(PRESET) --log-level=WARNING
	cmake --build --preset $(PRESET)

test: build
	cmake --build --preset $(PRESET) --target check-espalier

demo: build
	build/bin/espalier run examples/fir.cll --target=ga144 \
	  --input=examples/fir.in --check --map

deb: build
	@utils/install-packages.sh dpkg-dev file
	cd build && cpack

CAMPAIGN = PATH="$(CURDIR)/build/bin:$$PATH" \
  python3 test/differential/campaign.py build/campaign

campaign: build
	@utils/install-packages.sh mit-scheme
	$(CAMPAIGN) --levels 0 --first 0 --count 10000 --judge-every 8
	$(CAMPAIGN) --levels 1 --first 10000 --count 500 --judge-every 8
	$(CAMPAIGN) --levels 2 --first 10500 --count 20

build-sanitize: dependencies
	@utils/install-packages.sh libclang-rt-22-dev
	cmake --preset sanitize --log-level=WARNING
	cmake --build --preset sanitize

sanitize: build-sanitize
	cmake --build --preset sanitize --target check-espalier

fuzz: build-sanitize
	python3 test/fuzz/run_fuzzers.py build-sanitize

dependencies:
	@utils/install-packages.sh

clean:
	rm -rf build build-sanitize
