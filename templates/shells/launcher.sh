#!/bin/sh
# This environment serves machines with different processors, and each kind has a launcher of its own.
launcher=@FOLDER@/$(PATH=$PATH:/usr/bin:/bin uname -m)
if [ ! -x "$launcher" ]; then
  echo "envforge: @NAME@ cannot start on this kind of machine yet; run \`envforge check @NAME@\` here once" >&2
  exit 1
fi
exec "$launcher" "$0" "$@"
