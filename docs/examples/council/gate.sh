#!/bin/sh
# A corpus gate: it prints FILE:LINE: TEXT for each finding, then a summary, and exits 1 if it found any.
set -- *.md
grep -Hn TODO "$@" | sed 's/^\([^:]*:[0-9]*\):.*/\1: unfinished text/'
echo "$# file(s)"
! grep -q TODO "$@"
