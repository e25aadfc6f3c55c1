exec node "$(dirname "$0")/implement.mjs"
