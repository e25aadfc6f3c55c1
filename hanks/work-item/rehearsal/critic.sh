exec node "$(dirname "$0")/critic.mjs"
