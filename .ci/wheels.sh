#!/usr/bin/env bash
# Check that a user needs no compiler: each pin that the product runs with has a wheel for each supported system.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export MACOSX_DEPLOYMENT_TARGET=14.0 # its wheels also install on later releases
for platform in {aarch64,x86_64}-{apple-darwin,manylinux_2_28}; do
    for version in 3.11 3.12 3.13 3.14; do
        .venv/bin/uv pip compile pyproject.toml --extra s3 --constraint constraints.txt --only-binary :all: \
            --python-platform "$platform" --python-version "$version" --python .venv --quiet >/dev/null ||
            { echo "The pins do not install from wheels on $platform with Python $version." >&2; exit 1; }
    done
done
echo "Every pin has a wheel for macOS 14 and Linux, on both architectures, for Python 3.11 to 3.14."
