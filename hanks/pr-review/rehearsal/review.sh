exec node "$(dirname "$0")/review.mjs"
