exec node "$(dirname "$0")/inventory.mjs"
