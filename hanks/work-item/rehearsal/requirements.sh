exec node "$(dirname "$0")/requirements.mjs"
