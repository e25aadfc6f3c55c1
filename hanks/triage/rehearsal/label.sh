if grep -Eiq 'crash|error|fail' read_only_data_source/issue.md; then label=bug; else label=question; fi
echo "[{ \"label\": \"$label\" }]" > posts.json
echo "It reads like a $label."
