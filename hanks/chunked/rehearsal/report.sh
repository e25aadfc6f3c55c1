exec node "$(dirname "$0")/report.mjs"
