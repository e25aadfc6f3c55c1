- id: hank-validate
  name: hank validate
  description: Check hanks, with their prompts, sidecars and sentinels
  language: node
  entry: hank validate
  # A change to any prompt or copied file can break a hank, so the hook searches rather than taking file names.
  pass_filenames: false
  always_run: true
