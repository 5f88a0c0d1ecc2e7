#!/bin/sh
# Writes LICENSE for the package: Culprit's own, and those of the libraries that are bundled into it.
set -eu

cd "$(dirname "$0")"
libraries=$(npm ls --omit=dev --all --parseable | tail -n +2)
{
  cat ../LICENSE
  echo "$libraries" | while read -r library; do
    printf '\n\n---- %s ----\n\n' "${library##*/node_modules/}"
    cat "$library"/[Ll][Ii][Cc][Ee][Nn]*
  done
} >LICENSE
