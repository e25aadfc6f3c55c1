exec node "$(dirname "$0")/validate-and-repair.mjs"
