exec node "$(dirname "$0")/normalize.mjs" cedar
