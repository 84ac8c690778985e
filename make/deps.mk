# `make deps` installs the Debian packages that building and testing need, and those of any other
# goal on the same command line: `make deps bench`. A goal lists its own in PACKAGES_<goal>.

PACKAGES := gcc g++ libc6-dev python3 python3-glad libassimp-dev libmeshoptimizer-dev libcjson-dev \
            libstb-dev libqhull-dev libxxhash-dev zlib1g-dev libglfw3-dev libegl-dev libgl-dev \
            libdraco-dev libwebp-dev libtiff-dev libtinyexr-dev libgl1-mesa-dri fonts-dejavu-core \
            libcmocka-dev python3-numpy python3-pil python3-jsonschema xvfb xauth xdotool \
            x11-utils parallel ninja-build libzstd-dev librecast-dev python3-setuptools python3-wheel

PACKAGES_lint         := clang-format clang-tidy flake8 mypy shellcheck git pkg-config \
                         libembree-dev libbullet-dev mingw-w64-x86-64-dev
PACKAGES_bench        := pkg-config libembree-dev libbullet-dev
PACKAGES_bench-cycles := blender
PACKAGES_bench-reflections := blender
PACKAGES_bench-props  := gltfpack
PACKAGES_test-install := cmake pkg-config man-db dpkg-dev git
PACKAGES_test-farm    := slurmctld slurmd slurm-client munge
PACKAGES_deb          := dpkg-dev

WANTED   = $(sort $(PACKAGES) $(foreach goal,$(MAKECMDGOALS) $(FOR),$(PACKAGES_$(goal))))
PRESENT  = $(shell dpkg-query -Wf '$${db:Status-Status}/$${Package}\n' 2>/dev/null | \
                   sed -n 's|^installed/||p')
APT      = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq
install_packages = $(if $(1),$(APT) update && $(APT) install -y --no-install-recommends $(1),@:)

.PHONY: deps
deps: ## install the Debian packages that are missing, also for the goals that follow it
	@command -v apt-get > /dev/null || \
	    { echo 'no apt-get here; install your equivalents of: $(WANTED)' >&2; exit 1; }
	$(call install_packages,$(filter-out $(PRESENT),$(WANTED)))

ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
