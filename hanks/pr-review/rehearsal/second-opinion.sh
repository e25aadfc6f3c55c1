exec node "$(dirname "$0")/second-opinion.mjs"
