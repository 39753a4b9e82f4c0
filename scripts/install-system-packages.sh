#!/bin/sh
# Installs whichever system packages a job still lacks. Usage: install-system-packages.sh python|run|test
set -eu

pdf="libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-liberation"
case "$1" in
  python) wanted="python3-venv" ;;
  run) wanted="$pdf" ;;
  test)
    wanted="$pdf fonts-noto-cjk git openssl"
    command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null ||
      wanted="$wanted chromium"
    ;;
esac

if command -v apt-get >/dev/null; then
  missing=""
  for package in $wanted; do
    dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q "ok installed" || missing="$missing $package"
  done
  [ -n "$missing" ] || exit 0
  echo "Installing:$missing"
  [ "$(id -u)" = 0 ] && sudo="" || sudo=sudo
  $sudo apt-get update -qq
  # shellcheck disable=SC2086
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing >/dev/null
elif command -v brew >/dev/null; then
  brew list pango >/dev/null 2>&1 || brew install pango
else
  echo "Neither apt-get nor brew was found. See that this system's own forms of these are installed: $wanted" >&2
fi
