exec node "$(dirname "$0")/survey.mjs"
