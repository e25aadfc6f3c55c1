exec node "$(dirname "$0")/design.mjs"
