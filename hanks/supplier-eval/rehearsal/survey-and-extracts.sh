exec node "$(dirname "$0")/survey-and-extracts.mjs"
