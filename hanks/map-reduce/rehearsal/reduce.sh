exec node "$(dirname "$0")/reduce.mjs"
