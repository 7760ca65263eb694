#!/bin/sh
# What `make demo` runs, from the top of the checkout. Its gallery is thrown away.
set -eu

likeness="$PWD/build/bin/likeness"
portraits="$PWD/build/share/likeness/portraits"
unset LIKENESS_MODEL LIKENESS_JSON LIKENESS_FALSE_ACCEPT_RATE

step() { printf '\n== %s\n' "$1"; }

# Runs a command, shows it, and fails unless its output holds the expected text.
expect() {
  text=$1
  shift
  printf '$ likeness'
  for word; do
    case "$word" in *" "*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac
  done
  echo
  output=$("$likeness" "$@")
  echo "$output"
  case "$output" in
    *"$text"*) ;;
    *) echo "The demo expected '$text'." >&2 && exit 1 ;;
  esac
}

step "Getting the best model pack"
"$likeness" models get standard || echo "Going on with the built-in dlib pack, which is weaker."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$portraits/astronaut.png" "$portraits/grace_hopper.jpg" .
export LIKENESS_GALLERY="$scratch/gallery.db"

step "Enrolling one person from one photo"
expect "enrolled 1 photo" enroll "Eileen Collins" astronaut.png

step "Recognising a copy that is mirrored, tilted, smaller, grey and compressed"
vips flip astronaut.png mirrored.v horizontal
vips similarity mirrored.v tilted.v --angle 12 --scale 0.8
vips colourspace tilted.v "altered.jpg[Q=40]" b-w
expect "face 1: Eileen Collins" identify altered.jpg --main-face

step "Calling another person unknown"
expect "face 1: unknown" identify grace_hopper.jpg --main-face

cat <<END

== Now with your own photos
  export PATH="${likeness%/*}:\$PATH"
  likeness enroll "Your Name" you.jpg
  likeness identify another.jpg --annotate marked/
  likeness verify you.jpg another.jpg
  likeness --help
END
