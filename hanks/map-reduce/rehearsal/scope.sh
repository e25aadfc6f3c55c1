exec node "$(dirname "$0")/scope.mjs"
