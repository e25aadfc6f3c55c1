exec node "$(dirname "$0")/synthesise.mjs"
