set -eu
mkdir -p .hank
echo "A live run would do what the instructions say, and answer here." > .hank/answer.md
echo "Wrote the answer."
