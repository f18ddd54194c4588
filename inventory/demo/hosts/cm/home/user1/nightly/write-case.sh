#!/bin/sh
printf 'JOB run case.sub\nVARS run name="%s"\n' "$1" >"$1.dag"
