exec node "$(dirname "$0")/reconcile.mjs"
