exec node "$(dirname "$0")/edit.mjs"
