#!/bin/sh
# Makes today's spec the one that later changes are compared with. Run it for a release.
set -eu
cd "$(dirname "$0")"
rm -rf spec
cp -R ../../spec spec
rm -rf spec/rules spec/waivers.txt
