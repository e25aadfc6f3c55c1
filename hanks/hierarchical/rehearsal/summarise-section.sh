exec node "$(dirname "$0")/summarise.mjs" 3
