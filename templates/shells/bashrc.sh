# shellcheck shell=bash disable=SC1090,SC1091
# `envforge shell` starts bash with this, so that the environment goes in front of what ~/.bashrc adds.
if [ -f ~/.bashrc ]; then . ~/.bashrc; fi
. @ROOT@/activate
