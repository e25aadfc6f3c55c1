exec node "$(dirname "$0")/award-brief.mjs"
