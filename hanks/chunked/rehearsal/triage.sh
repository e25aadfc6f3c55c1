exec node "$(dirname "$0")/triage.mjs"
