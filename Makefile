# Each target installs what is missing and builds first.

# One of the presets in CMakePresets.json that build in build/.
PRESET ?= default

.PHONY: build test demo deb dependencies clean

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

dependencies:
	@utils/install-packages.sh

clean:
	rm -rf build
