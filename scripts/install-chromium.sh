#!/usr/bin/env bash
# Makes sure that the tests have a Chromium: Debian's, the machine's, or else Playwright's.
# With the headless shell they take a third less time than with the whole browser.
set -euo pipefail
python=$1

if [ -n "${CHROMIUM:-}" ] || command -v chromium-headless-shell >/dev/null; then
  exit
fi
if [ "$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release && apt-get update -qq &&
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    chromium-headless-shell; then
  exit
fi
command -v chromium chromium-browser google-chrome >/dev/null ||
  "$python" -m playwright install chromium
