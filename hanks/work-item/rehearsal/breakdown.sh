exec node "$(dirname "$0")/breakdown.mjs"
