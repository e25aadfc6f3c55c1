"use strict";exports.id=9416,exports.ids=[9416],exports.modules={89416:((__unused_webpack_module,__webpack_exports__,__webpack_require__)=>{__webpack_require__.r(__webpack_exports__),__webpack_require__.d(__webpack_exports__,{explain:()=>explain});const RULE_PAGES={"hank-unreadable":`hank-unreadable

Error. The hank file is not a regular file of JSON within the limits.

    hank.json:8:32: error: JSON allows no trailing comma [hank-unreadable]
     8 |       "promptText": "Do draft.",
       |                                ^
       hint: remove the comma

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Do draft.",
    +      "promptText": "Do draft."
         }
`,"unknown-field":`unknown-field

Error. An object has a field that the format does not know.

    hank.json:9:7: error: "trackedFiles" is not a field of a codon [unknown-field]
     9 |       "trackedFiles": [
       |       ^^^^^^^^^^^^^^
       hint: write "checkpointedFiles"

    @@ hank.json
           "promptText": "Do draft.",
    -      "trackedFiles": [
    +      "checkpointedFiles": [
             "notes.md"
`,"invalid-field":`invalid-field

Error. A required field is missing, or a value has the wrong type or range.

    hank.json:7:27: error: "continuationMode" must be "fresh" or "continue-previous", not "new" [invalid-field]
     7 |       "continuationMode": "new",
       |                           ^^^^^
       hint: write "fresh" or "continue-previous"

    @@ hank.json
           "model": "haiku",
    -      "continuationMode": "new",
    +      "continuationMode": "fresh",
           "promptText": "Do draft."
`,"nested-loop":`nested-loop

Error. A loop holds another loop.

    hank.json:12:9: error: a loop cannot hold another loop [nested-loop]
     12 |         {
        |         ^
        hint: make it a loop of its own, after this one, or move its codons up

    @@ hank.json
             {
    -          "type": "loop",
    -          "id": "inner",
    -          "name": "Loop inner",
    -          "terminateOn": {
    -            "type": "iterationLimit",
    -            "limit": 2
    -          },
    -          "codons": [
    -            {
    -              "id": "edit",
    -              "name": "Codon edit",
    -              "model": "haiku",
    -              "continuationMode": "fresh",
    -              "promptText": "Do edit.",
    -              "onFailure": "retry"
    -            }
    -          ]
    +          "id": "edit",
    +          "name": "Codon edit",
    +          "model": "haiku",
    +          "continuationMode": "fresh",
    +          "promptText": "Do edit.",
    +          "onFailure": "retry"
             }
`,"duplicate-key":`duplicate-key

Warning. An object has the same key twice, so the first value is dropped.

    hank.json:7:7: warning: "model" is given twice, and only the last value counts [duplicate-key]
     7 |       "model": "opus",
       |       ^^^^^^^
       note: hank.json:6:7: this value is dropped
       hint: remove one, or merge the two

    @@ hank.json
           "model": "haiku",
    -      "model": "opus",
           "continuationMode": "fresh",
`,"field-ignored":`field-ignored

Warning. A field is accepted but has no effect.

    hank.json:15:11: warning: "workingDirectory" has no effect in a command operation [field-ignored]
     15 |           "workingDirectory": "lastCopied"
        |           ^^^^^^^^^^^^^^^^^^
        hint: write "command.workingDirectory"

    @@ hank.json
               "command": {
    -            "run": "make"
    -          },
    -          "workingDirectory": "lastCopied"
    +            "run": "make",
    +            "workingDirectory": "lastCopied"
    +          }
             }
`,"retry-config-without-retry":`retry-config-without-retry

Error. A codon has a retryConfig, but its onFailure is not "retry".

    hank.json:10:7: error: "draft" has "retryConfig", but its "onFailure" is "abort" [retry-config-without-retry]
     10 |       "retryConfig": {
        |       ^^^^^^^^^^^^^
        hint: set "onFailure": "retry", or remove "retryConfig"

    @@ hank.json
           "promptText": "Do draft.",
    -      "onFailure": "abort",
    +      "onFailure": "retry",
           "retryConfig": {
`,"duplicate-id":`duplicate-id

Error. Two codons or loops have the same id.

    hank.json:11:13: error: the id "draft" is used twice [duplicate-id]
     11 |       "id": "draft",
        |             ^^^^^^^
        note: hank.json:4:13: first used here
        hint: rename one: codons and loops share one set of ids, across the whole hank

    @@ hank.json
         {
    -      "id": "draft",
    +      "id": "redraft",
           "name": "Again",
    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Do draft."
    +      "promptText": "Do redraft."
         }
`,"duplicate-name":`duplicate-name

Warning. Two codons have the same name.

    hank.json:12:15: warning: two codons are named "Write" [duplicate-name]
     12 |       "name": "Write",
        |               ^^^^^^^
        note: hank.json:5:15: first used here
        hint: rename one, so that reports tell them apart

    @@ hank.json
           "id": "edit",
    -      "name": "Write",
    +      "name": "Edit",
           "model": "haiku",
`,"settings-invalid":`settings-invalid

Error. hankweave.json or a HANKWEAVE_RUNTIME_ variable is invalid.

    hankweave.json:2:3: error: "outputDirectry" is not a field of hankweave.json [settings-invalid]
     2 |   "outputDirectry": "out"
       |   ^^^^^^^^^^^^^^^^
       hint: did you mean "outputDirectory"?

    @@ hankweave.json
     {
    -  "outputDirectry": "out"
    +  "outputDirectory": "out"
     }
`,"prompt-required":`prompt-required

Error. A codon has no prompt.

    hank.json:8:21: error: "draft" has no prompt [prompt-required]
     8 |       "promptText": ""
       |                     ^^
       hint: add "promptFile", or a "promptText" that is not empty

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": ""
    +      "promptText": "Draft the notes."
         }
`,"system-prompt-conflict":`system-prompt-conflict

Error. A codon has both a system prompt file and system prompt text.

    hank.json:10:7: error: "appendSystemPromptText" cannot stand beside "appendSystemPromptFile" [system-prompt-conflict]
     10 |       "appendSystemPromptText": "Be kind."
        |       ^^^^^^^^^^^^^^^^^^^^^^^^
        note: hank.json:9:7: the file is named here
        hint: keep one of them; the file field takes a list, so the text can move into a file

    @@ hank.json
           "promptText": "Do draft.",
    -      "appendSystemPromptFile": "style.md",
    -      "appendSystemPromptText": "Be kind."
    +      "appendSystemPromptFile": "style.md"
         }
`,"global-prompt-conflict":`global-prompt-conflict

Error. The hank has both a global system prompt file and global system prompt text.

    hank.json:3:3: error: "globalSystemPromptText" cannot stand beside "globalSystemPromptFile" [global-prompt-conflict]
     3 |   "globalSystemPromptText": "Be kind.",
       |   ^^^^^^^^^^^^^^^^^^^^^^^^
       note: hank.json:2:3: the file is named here
       hint: keep one of them; the file field takes a list, so the text can move into a file

    @@ hank.json
       "globalSystemPromptFile": "style.md",
    -  "globalSystemPromptText": "Be kind.",
       "hank": [
`,"prompt-file-missing":`prompt-file-missing

Error. A prompt file is missing or cannot be read.

    hank.json:8:21: error: the prompt file "darft.md" does not exist [prompt-file-missing]
     8 |       "promptFile": "darft.md"
       |                     ^^^^^^^^^^
       hint: did you mean "draft.md"?

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptFile": "darft.md"
    +      "promptFile": "draft.md"
         }
`,"prompt-file-empty":`prompt-file-empty

Warning. A prompt file, or the list of them, is empty.

    hank.json:8:21: warning: the prompt file "draft.md" is empty [prompt-file-empty]
     8 |       "promptFile": "draft.md"
       |                     ^^^^^^^^^^
       hint: write the prompt, or take the file off the list

    @@ draft.md
    +Draft the notes.
`,"prompt-file-large":`prompt-file-large

Warning. A prompt file is larger than 1 MiB.

    hank.json:8:21: warning: the prompt file "draft.md" has 1,048,577 bytes, which may fill the context [prompt-file-large]
     8 |       "promptFile": "draft.md"
       |                     ^^^^^^^^^^
       hint: copy the material in with a rig, and point the agent at it

    @@ draft.md
    -(1048577 bytes)
    +(1048576 bytes)
`,"prompt-file-encoding":`prompt-file-encoding

Warning. A prompt file is not UTF-8 text.

    hank.json:8:21: warning: "draft.md" is not UTF-8 text, so the model would get it garbled [prompt-file-encoding]
     8 |       "promptFile": "draft.md"
       |                     ^^^^^^^^^^
       hint: save it as UTF-8, not UTF-16 or a code page

    @@ draft.md
    -(18 bytes)
    +Draft it.
`,"prompt-front-matter":`prompt-front-matter

Error. A prompt's front matter has an unknown key or a value of the wrong type.

    draft.md:2:1: error: "title" is not a front matter key, which fails the codon when it starts [prompt-front-matter]
     2 | title: Draft
       | ^^^^^
       hint: remove it; the keys are name, description, version, author, tags

    @@ draft.md
     ---
    -title: Draft
    +name: Draft
     ---
`,"prompt-variable-unknown":`prompt-variable-unknown

Warning. A prompt seems to have a variable or a placeholder, which stays as written.

    hank.json:8:30: warning: "<%DATADIR%>" is not filled in, so the agent gets it as written [prompt-variable-unknown]
     8 |       "promptText": "Look in <%DATADIR%>."
       |                              ^^^^^^^^^^^
       hint: did you mean <%DATA_DIR%>?

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Look in <%DATADIR%>."
    +      "promptText": "Look in <%DATA_DIR%>."
         }
`,"variable-not-filled":`variable-not-filled

Warning. A command, path or value has a template variable, which only prompts can use.

    hank.json:13:24: warning: <%DATA_DIR%> is filled in only in prompts, and stays as written here [variable-not-filled]
     13 |             "run": "ls <%DATA_DIR%>"
        |                        ^^^^^^^^^^^^
        hint: commands and patterns start in the workspace, so write read_only_data_source

    @@ hank.json
               "command": {
    -            "run": "ls <%DATA_DIR%>"
    +            "run": "ls read_only_data_source"
               }
`,"placeholder-invalid":`placeholder-invalid

Error. A placeholder is misspelt, has no value, or stands where it is not filled in.

    hank.json:8:32: error: "<%LANGUAGE%>" is not filled in, so the agent gets it as written [placeholder-invalid]
     8 |       "promptText": "Answer in <%LANGUAGE%>."
       |                                ^^^^^^^^^^^^
       hint: did you mean <%params.language%>?

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Answer in <%LANGUAGE%>."
    +      "promptText": "Answer in <%params.language%>."
         }
`,"model-invalid":`model-invalid

Error. A model name cannot be resolved.

    hank.json:6:16: error: the model "sonet" is not a known short name or a provider/model [model-invalid]
     6 |       "model": "sonet",
       |                ^^^^^^^
       hint: did you mean "sonnet"?

    @@ hank.json
           "name": "Codon draft",
    -      "model": "sonet",
    +      "model": "sonnet",
           "continuationMode": "fresh",
`,"model-provider-unknown":`model-provider-unknown

Warning. A model's provider is not one that is built in.

    hank.json:6:16: warning: the provider "ollama" is not built in [model-provider-unknown]
     6 |       "model": "pi/ollama/qwen3",
       |                ^^^^^^^^^^^^^^^^^
       hint: correct it or, for a server of your own, set OLLAMA_BASE_URL and describe the model under "models"

    @@ hank.json
     {
    +  "models": [
    +    {
    +      "id": "ollama/qwen3",
    +      "limit": {
    +        "context": 32000,
    +        "output": 4000
    +      }
    +    }
    +  ],
       "hank": [
`,"model-misspelt":`model-misspelt

Warning. A model is not known, but one with nearly the same name is.

    hank.json:6:16: warning: "anthropic/claude-hiaku-4-5" is not a known model, so its first call would probably fail [model-misspelt]
     6 |       "model": "anthropic/claude-hiaku-4-5",
       |                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
       hint: did you mean "anthropic/claude-haiku-4-5"?

    @@ hank.json
           "name": "Codon draft",
    -      "model": "anthropic/claude-hiaku-4-5",
    +      "model": "anthropic/claude-haiku-4-5",
           "continuationMode": "fresh",
`,"model-needs-login":`model-needs-login

Warning. A model's provider takes no key, only a login that is stored on the machine.

    hank.json:6:16: warning: "openai-codex" works only through a stored login, which is not supported, so a live run will fail [model-needs-login]
     6 |       "model": "pi/openai-codex/gpt-5.6-sol",
       |                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
       hint: use a provider that takes an API key, or run with --model

    @@ hank.json
           "name": "Codon draft",
    -      "model": "pi/openai-codex/gpt-5.6-sol",
    +      "model": "pi/openai/gpt-5.6-sol",
           "continuationMode": "fresh",
`,"model-definition-incomplete":`model-definition-incomplete

Error. An entry of models describes a new model, but has neither basedOn nor limit.

    hank.json:4:13: error: "ollama/qwen3" is not in the catalogue, so its context window is unknown [model-definition-incomplete]
     4 |       "id": "ollama/qwen3"
       |             ^^^^^^^^^^^^^^
       hint: add "basedOn" with a model like it, or "limit" with "context" and "output"

    @@ hank.json
         {
    -      "id": "ollama/qwen3"
    +      "id": "ollama/qwen3",
    +      "limit": {
    +        "context": 32000,
    +        "output": 4000
    +      }
         }
`,"hank-ref-can-move":`hank-ref-can-move

Warning. A hank from another repository is named by a branch or a tag, not by a commit.

    https://github.com/acme/hanks#main:hank.json:1:1: warning: this hank comes from "main" of https://github.com/acme/hanks, which can move [hank-ref-can-move]
     1 | {
       | ^
       hint: as the ref, write the commit that it is at now: 3f2a91c07d5be4186a0c9d2e7b41f85c6a3d90e1

    @@ address
    -https://github.com/acme/hanks#main:hank.json
    +https://github.com/acme/hanks#3f2a91c07d5be4186a0c9d2e7b41f85c6a3d90e1:hank.json
`,"path-empty":`path-empty

Error. A path is the empty string.

    hank.json:8:21: error: the path "" is empty [path-empty]
     8 |       "promptFile": ""
       |                     ^^
       hint: name a file, or remove the entry

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptFile": ""
    +      "promptFile": "prompts/draft.md"
         }
`,"path-not-portable":`path-not-portable

Error. A path is absolute, or has a backslash or a NUL.

    hank.json:8:21: error: the path "prompts\\\\draft.md" has a backslash [path-not-portable]
     8 |       "promptFile": "prompts\\\\draft.md"
       |                     ^^^^^^^^^^^^^^^^^^^
       hint: write "prompts/draft.md"

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptFile": "prompts\\\\draft.md"
    +      "promptFile": "prompts/draft.md"
         }
`,"path-escapes":`path-escapes

Error. A path leaves the hank's directory.

    hank.json:8:21: error: the path "../prompts/draft.md" leaves the hank's directory [path-escapes]
     8 |       "promptFile": "../prompts/draft.md"
       |                     ^^^^^^^^^^^^^^^^^^^^^
       hint: put it in the hank's directory, and write its path from there

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptFile": "../prompts/draft.md"
    +      "promptFile": "prompts/draft.md"
         }
`,"path-symlink":`path-symlink

Error. A path is, or goes through, a symbolic link.

    hank.json:8:21: error: "shared/draft.md" goes through the symbolic link "shared" [path-symlink]
     8 |       "promptFile": "shared/draft.md"
       |                     ^^^^^^^^^^^^^^^^^
       hint: replace the link with a real copy; for a hank from before Hankweave 0.10, use --compat 0.9 (compat: 0.9 in a workflow)

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptFile": "shared/draft.md"
    +      "promptFile": "prompts/draft.md"
         }
`,"path-git-metadata":`path-git-metadata

Error. A path leads into .git.

    hank.json:8:21: error: the path ".git/description" leads into git's own files [path-git-metadata]
     8 |       "promptFile": ".git/description"
       |                     ^^^^^^^^^^^^^^^^^^
       hint: keep the file outside .git

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptFile": ".git/description"
    +      "promptFile": "prompts/draft.md"
         }
`,"archive-path-unsafe":`archive-path-unsafe

Error. An archive glob is absolute or contains "..".

    hank.json:10:9: error: the archive glob "../drafts/**" contains ".." [archive-path-unsafe]
     10 |         "../drafts/**"
        |         ^^^^^^^^^^^^^^
        hint: write it from the workspace, with no ".." even inside a name

    @@ hank.json
           "archiveOnSuccess": [
    -        "../drafts/**"
    +        "drafts/**"
           ]
`,"copy-source-missing":`copy-source-missing

Error. A copy rig's source is not in the hank's directory.

    hank.json:23:21: error: the copy source "notes.md" does not exist [copy-source-missing]
     23 |             "from": "notes.md",
        |                     ^^^^^^^^^^
        hint: a copy rig reads from the hank's directory, so it cannot carry the output of "draft". Remove the rig: all codons share one workspace, so list the file in "checkpointedFiles" there, and read it directly here

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Do edit.",
    -      "rigSetup": [
    -        {
    -          "type": "copy",
    -          "copy": {
    -            "from": "notes.md",
    -            "to": "notes.md"
    -          }
    -        }
    -      ]
    +      "promptText": "Do edit."
         }
`,"copy-source-is-hank-dir":`copy-source-is-hank-dir

Error. A copy rig copies the hank's directory itself.

    hank.json:13:21: error: "." is the hank's own directory [copy-source-is-hank-dir]
     13 |             "from": ".",
        |                     ^^^
        hint: put what the agent needs in a subdirectory, and copy that

    @@ hank.json
               "copy": {
    -            "from": ".",
    +            "from": "template",
                 "to": "project"
`,"copy-target-invalid":`copy-target-invalid

Error. A copy rig's destination is outside the workspace, or is reserved.

    hank.json:14:19: error: the copy target "../project" is outside the workspace [copy-target-invalid]
     14 |             "to": "../project"
        |                   ^^^^^^^^^^^^
        hint: write the whole destination, its last name included, as a path inside the workspace, such as "project"

    @@ hank.json
                 "from": "template",
    -            "to": "../project"
    +            "to": "project"
               }
`,"copy-tree-unsafe":`copy-tree-unsafe

Error. A copied directory holds a symbolic link or a special file.

    hank.json:13:21: error: "template" cannot be copied: "template/index.md" is a symbolic link [copy-tree-unsafe]
     13 |             "from": "template",
        |                     ^^^^^^^^^^
        hint: keep only regular files and directories in it

    @@ template/index.md
    -(a link to README.md)
`,"copy-tree-nested-gitignore":`copy-tree-nested-gitignore

Error. Under 0.13, a copied directory holds a .gitignore of its own.

    hank.json:13:21: error: "template" holds "template/.gitignore", which 0.13 refuses [copy-tree-nested-gitignore]
     13 |             "from": "template",
        |                     ^^^^^^^^^^
        hint: move its rules to a .gitignore beside the hank file

    @@ template/.gitignore
    -*.tmp
    @@ .gitignore
    +*.tmp
`,"copy-source-ignored":`copy-source-ignored

Error. Under 0.13, the ignore rules exclude a copied directory.

    hank.json:13:21: error: the copy source "build" is excluded by the ignore rules [copy-source-ignored]
     13 |             "from": "build",
        |                     ^^^^^^^
        hint: rename the directory, or give the hank a .gitignore that does not exclude it

    @@ hank.json
               "copy": {
    -            "from": "build",
    +            "from": "template",
                 "to": "project"
    @@ build/README.md
    -# Project
`,"copy-entries-ignored":`copy-entries-ignored

Warning. Under 0.13, the ignore rules drop entries from a copied directory.

    hank.json:13:21: warning: the ignore rules leave "template/sample.log" out of this copy [copy-entries-ignored]
     13 |             "from": "template",
        |                     ^^^^^^^^^^
        hint: if the agent needs it, give the hank a .gitignore that does not exclude it

    @@ .gitignore
    +*.tmp
`,"rig-command-blank":`rig-command-blank

Error. A rig's command is only white space.

    hank.json:13:20: error: the rig command " " is blank [rig-command-blank]
     13 |             "run": " "
        |                    ^^^
        hint: write a command, or remove the operation

    @@ hank.json
               "command": {
    -            "run": " "
    +            "run": "make"
               }
`,"rig-command-dangerous":`rig-command-dangerous

Warning. A rig's command looks as if it destroys something outside the workspace.

    hank.json:13:21: warning: "rm -rf ~" can destroy files outside the workspace [rig-command-dangerous]
     13 |             "run": "rm -rf ~/cache"
        |                     ^^^^^^^^
        hint: keep to relative paths: a rig starts in the workspace

    @@ hank.json
               "command": {
    -            "run": "rm -rf ~/cache"
    +            "run": "rm -rf cache"
               }
`,"fresh-in-context-loop":`fresh-in-context-loop

Error. A contextExceeded loop has a fresh codon, so it would never end.

    hank.json:15:31: error: "edit" is "fresh", so the context never builds up and the contextExceeded loop "refine" never ends [fresh-in-context-loop]
     15 |           "continuationMode": "fresh",
        |                               ^^^^^^^
        note: hank.json:8:17: the loop ends when the context is full
        hint: write "continue-previous", or end the loop with an "iterationLimit"

    @@ hank.json
               "model": "haiku",
    -          "continuationMode": "fresh",
    +          "continuationMode": "continue-previous",
               "promptText": "Do edit.",
`,"continue-first-codon":`continue-first-codon

Warning. The first codon continues, but nothing comes before it.

    hank.json:7:27: warning: "draft" is "continue-previous", but nothing comes before it [continue-first-codon]
     7 |       "continuationMode": "continue-previous",
       |                           ^^^^^^^^^^^^^^^^^^^
       hint: write "fresh": it starts a new conversation anyway

    @@ hank.json
           "model": "haiku",
    -      "continuationMode": "continue-previous",
    +      "continuationMode": "fresh",
           "promptText": "Do draft."
`,"continue-after-context-loop":`continue-after-context-loop

Error. A codon continues a conversation that a contextExceeded loop has filled.

    hank.json:28:27: error: "report" continues the loop "refine", which ends only when the context is full [continue-after-context-loop]
     28 |       "continuationMode": "continue-previous",
        |                           ^^^^^^^^^^^^^^^^^^^
        note: hank.json:8:17: the context is filled here
        hint: start "report" fresh and hand over through a file

    @@ hank.json
           "model": "haiku",
    -      "continuationMode": "continue-previous",
    +      "continuationMode": "fresh",
           "promptText": "Do report."
`,"continue-after-exhaust":`continue-after-exhaust

Error. A codon continues a conversation that exhaustWithPrompt has filled.

    hank.json:15:27: error: "edit" continues "draft", whose "exhaustWithPrompt" leaves the context full [continue-after-exhaust]
     15 |       "continuationMode": "continue-previous",
        |                           ^^^^^^^^^^^^^^^^^^^
        note: hank.json:9:7: the context is filled here
        hint: start "edit" fresh and hand over through a file

    @@ hank.json
           "model": "haiku",
    -      "continuationMode": "continue-previous",
    +      "continuationMode": "fresh",
           "promptText": "Do edit."
`,"continue-model-mismatch":`continue-model-mismatch

Error. A codon continues a conversation that ran on another model.

    hank.json:16:16: error: "edit" runs on claude-sonnet-5-5 but continues "draft", which runs on claude-haiku-4-5 [continue-model-mismatch]
     16 |       "model": "sonnet",
        |                ^^^^^^^^
        note: hank.json:6:16: the conversation's model
        hint: use the same model, or start "edit" fresh and hand over through a file

    @@ hank.json
           "name": "Codon edit",
    -      "model": "sonnet",
    +      "model": "haiku",
           "continuationMode": "continue-previous",
`,"continue-without-checkpoint":`continue-without-checkpoint

Warning. A codon continues one that has no checkpointedFiles.

    hank.json:14:27: warning: "edit" continues "draft", which checkpoints no files [continue-without-checkpoint]
     14 |       "continuationMode": "continue-previous",
        |                           ^^^^^^^^^^^^^^^^^^^
        note: hank.json:4:13: this codon has no checkpointedFiles
        hint: list what "draft" writes in its "checkpointedFiles", so that a rollback restores it

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Do draft."
    +      "promptText": "Do draft.",
    +      "checkpointedFiles": [
    +        "notes.md"
    +      ]
         },
`,"continue-after-ignore":`continue-after-ignore

Warning. A codon continues one whose failure is ignored.

    hank.json:18:27: warning: "edit" continues "draft", which may fail and leave no conversation [continue-after-ignore]
     18 |       "continuationMode": "continue-previous",
        |                           ^^^^^^^^^^^^^^^^^^^
        note: hank.json:12:20: its failure is ignored
        hint: start "edit" fresh and hand over through a file

    @@ hank.json
           ],
    -      "onFailure": "ignore"
    +      "onFailure": "retry"
         },
`,"loop-rig-can-fail":`loop-rig-can-fail

Warning. A rig command in a loop has no allowFailure, so one failure ends the loop.

    hank.json:23:24: warning: one failure of this rig command ends the loop "revise" [loop-rig-can-fail]
     23 |                 "run": "make"
        |                        ^^^^^^
        hint: add "allowFailure": true if the codon can do without it, or false if it cannot

    @@ hank.json
                     "run": "make"
    -              }
    +              },
    +              "allowFailure": true
                 }
`,"loop-codon-aborts":`loop-codon-aborts

Warning. A codon in a loop has no onFailure, so one failure aborts the run.

    hank.json:13:17: warning: one failure of "edit" aborts the run, with the remaining iterations of "revise" [loop-codon-aborts]
     13 |           "id": "edit",
        |                 ^^^^^^
        hint: set "onFailure" to "retry" or "ignore", or to "abort" if that is what you want

    @@ hank.json
               "continuationMode": "fresh",
    -          "promptText": "Do edit."
    +          "promptText": "Do edit.",
    +          "onFailure": "retry"
             }
`,"shares-need-proportional":`shares-need-proportional

Error. A budget has shares, but no proportional allocation.

    hank.json:6:7: error: the hank has "shares", but its budget is shared, not divided [shares-need-proportional]
     6 |       "shares": {
       |       ^^^^^^^^
       hint: add "allocation": "proportional"

    @@ hank.json
           "maxDollars": 10,
    -      "allocation": "shared",
    +      "allocation": "proportional",
           "shares": {
`,"proportional-needs-dollars":`proportional-needs-dollars

Error. A proportional budget has no maxDollars to divide.

    hank.json:4:21: error: the allocation of the hank is "proportional", but there is no "maxDollars" to divide [proportional-needs-dollars]
     4 |       "allocation": "proportional"
       |                     ^^^^^^^^^^^^^^
       hint: add "maxDollars" to this budget

    @@ hank.json
         "budget": {
    -      "allocation": "proportional"
    +      "allocation": "proportional",
    +      "maxDollars": 10
         }
`,"shares-over-one":`shares-over-one

Error. A budget's shares add up to more than 1.

    hank.json:6:17: error: the shares of the hank add up to 1.2 [shares-over-one]
     6 |       "shares": {
       |                 ^
       hint: lower them

    @@ hank.json
             "draft": 0.7,
    -        "edit": 0.5
    +        "edit": 0.3
           }
`,"shares-unknown-child":`shares-unknown-child

Error. A share names something that is not a direct child.

    hank.json:7:9: error: "drafts" is not a direct child of the hank [shares-unknown-child]
     7 |         "drafts": 0.5
       |         ^^^^^^^^
       hint: did you mean "draft"?

    @@ hank.json
           "shares": {
    -        "drafts": 0.5
    +        "draft": 0.5
           }
`,"budget-cap-above-share":`budget-cap-above-share

Warning. A step's maxDollars is above its share, so it never applies.

    hank.json:19:23: warning: "draft" may spend $8, but its share is only $5 [budget-cap-above-share]
     19 |         "maxDollars": 8
        |                       ^
        note: hank.json:7:18: its share
        hint: lower the limit, or raise the share

    @@ hank.json
           "budget": {
    -        "maxDollars": 8
    +        "maxDollars": 5
           }
`,"budget-unallocated":`budget-unallocated

Warning. A part of a budget is given to no step.

    hank.json:6:17: warning: the shares of the hank add up to 0.8, and no step gets the rest [budget-unallocated]
     6 |       "shares": {
       |                 ^
       hint: raise the shares, or lower maxDollars

    @@ hank.json
             "draft": 0.5,
    -        "edit": 0.3
    +        "edit": 0.5
           }
`,"budget-zero-share":`budget-zero-share

Warning. The shares use up the hank's budget and leave a codon nothing.

    hank.json:20:13: warning: "edit" has no share, and the others use up the whole budget [budget-zero-share]
     20 |       "id": "edit",
        |             ^^^^^^
        note: hank.json:6:17: the shares add up to 1
        hint: give it a share

    @@ hank.json
           "shares": {
    -        "draft": 1
    +        "draft": 0.8
           }
`,"budget-time-with-exhaust":`budget-time-with-exhaust

Warning. A time limit may end a codon before exhaustWithPrompt has filled its context.

    hank.json:12:7: warning: a limit of 60 seconds may end "draft" before it has filled its context [budget-time-with-exhaust]
     12 |       "exhaustWithPrompt": "Go on."
        |       ^^^^^^^^^^^^^^^^^^^
        note: hank.json:10:27: the time limit
        hint: bound it with "maxExtensions" or "maxDollars" instead

    @@ hank.json
           "budget": {
    -        "maxTimeSeconds": 60
    +        "maxDollars": 60
           },
`,"budget-fail-with-retry":`budget-fail-with-retry

Warning. A codon retries, but a spent budget fails it for good.

    hank.json:13:20: warning: "draft" retries, but "onExceeded" is "fail", and no retry can mend a spent budget [budget-fail-with-retry]
     13 |       "onFailure": "retry"
        |                    ^^^^^^^
        note: hank.json:11:23: a spent budget fails the codon
        hint: set "onExceeded": "complete" in the codon's budget, or do not retry

    @@ hank.json
             "maxDollars": 1,
    -        "onExceeded": "fail"
    +        "onExceeded": "complete"
           },
`,"budget-fail-late-in-pool":`budget-fail-late-in-pool

Warning. Earlier steps may drain a shared budget and so fail a later one.

    hank.json:6:21: warning: earlier steps may spend all of the shared $10, and then "edit" fails [budget-fail-late-in-pool]
     6 |       "onExceeded": "fail"
       |                     ^^^^^^
       hint: reserve its part with "allocation": "proportional" and "shares"

    @@ hank.json
           "maxDollars": 10,
    -      "allocation": "shared",
    +      "allocation": "proportional",
           "onExceeded": "fail"
`,"budget-time-above-loop":`budget-time-above-loop

Warning. A codon's time limit is above its loop's, so it never applies.

    hank.json:20:31: warning: "edit" may take 900 seconds, but its whole loop only 600 [budget-time-above-loop]
     20 |             "maxTimeSeconds": 900
        |                               ^^^
        note: hank.json:25:27: the loop's limit
        hint: lower this limit, or raise the loop's

    @@ hank.json
               "budget": {
    -            "maxTimeSeconds": 900
    +            "maxTimeSeconds": 300
               }
`,"budget-model-unpriced":`budget-model-unpriced

Warning. A dollar limit covers a model whose price is unknown or zero.

    hank.json:6:16: warning: a dollar limit covers "draft", but "openai/in-house" has no known price [budget-model-unpriced]
     6 |       "model": "openai/in-house",
       |                ^^^^^^^^^^^^^^^^^
       hint: check the name, or give its "cost" in an entry of "models" with the id "openai/in-house"

    @@ hank.json
     {
    +  "models": [
    +    {
    +      "id": "openai/in-house",
    +      "cost": {
    +        "input": 1,
    +        "output": 4
    +      },
    +      "limit": {
    +        "context": 200000,
    +        "output": 8000
    +      }
    +    }
    +  ],
       "hank": [
`,"budget-model-refused":`budget-model-refused

Error. A dollar limit covers a model with no known price, and unpricedModels is "refuse".

    hank.json:6:16: error: a dollar limit covers "draft", but "openai/in-house" has no known price [budget-model-refused]
     6 |       "model": "openai/in-house",
       |                ^^^^^^^^^^^^^^^^^
       hint: check the name, or give its "cost" in an entry of "models" with the id "openai/in-house"

    @@ hank.json
     {
    +  "models": [
    +    {
    +      "id": "openai/in-house",
    +      "cost": {
    +        "input": 1,
    +        "output": 4
    +      },
    +      "limit": {
    +        "context": 200000,
    +        "output": 8000
    +      }
    +    }
    +  ],
       "hank": [
`,"loop-unbudgeted":`loop-unbudgeted

Warning. A long loop has no dollar budget.

    hank.json:9:18: warning: the loop "revise" can make 8,000 codon runs with no dollar budget [loop-unbudgeted]
     9 |         "limit": 8000
       |                  ^^^^
       hint: give the loop a "budget" with "maxDollars"

    @@ hank.json
             }
    -      ]
    +      ],
    +      "budget": {
    +        "maxDollars": 20
    +      }
         }
`,"sentinel-config-unloadable":`sentinel-config-unloadable

Error. A sentinel's config file is missing or invalid.

    watch.json:13:18: error: "threshold" must be a whole number from 1 to 1,000, not 5000 [sentinel-config-unloadable]
     13 |     "threshold": 5000
        |                  ^^^^
        hint: write a whole number from 1 to 1,000

    @@ watch.json
         "strategy": "count",
    -    "threshold": 5000
    +    "threshold": 50
       },
`,"sentinel-duplicate-id":`sentinel-duplicate-id

Error. A codon has two sentinels with the same id.

    hank.json:14:29: error: "draft" has two sentinels with the id "watch" [sentinel-duplicate-id]
     14 |           "sentinelConfig": "audit.json"
        |                             ^^^^^^^^^^^^
        note: hank.json:11:29: the first one
        hint: rename one, or remove it

    @@ audit.json
     {
    -  "id": "watch",
    +  "id": "audit",
       "name": "Watch",
`,"sentinel-prompt-required":`sentinel-prompt-required

Error. A sentinel has no user prompt.

    watch.json:14:21: error: the sentinel "watch" has no prompt [sentinel-prompt-required]
     14 |   "userPromptText": ""
        |                     ^^
        hint: add "userPromptFile", or a "userPromptText" that is not empty

    @@ watch.json
       },
    -  "userPromptText": ""
    +  "userPromptText": "Note anything odd."
     }
`,"sentinel-conversation-needs-system":`sentinel-conversation-needs-system

Error. A conversational sentinel has no system prompt.

    watch.json:15:3: error: the sentinel "watch" is conversational, but has no system prompt [sentinel-conversation-needs-system]
     15 |   "conversational": {
        |   ^^^^^^^^^^^^^^^^
        hint: add "systemPromptFile" or "systemPromptText"

    @@ watch.json
         }
    -  }
    +  },
    +  "systemPromptText": "You watch an agent."
     }
`,"sentinel-structured-source":`sentinel-structured-source

Error. A sentinel's structured output has the wrong source for its kind.

    watch.json:16:15: error: the structured output "object" has "enumValues" [sentinel-structured-source]
     16 |     "output": "object",
        |               ^^^^^^^^
        hint: give it just "schemaStr" or "schemaFile"

    @@ watch.json
       "structuredOutput": {
    -    "output": "object",
    +    "output": "enum",
         "enumValues": [
`,"sentinel-structured-conflict":`sentinel-structured-conflict

Error. A sentinel has structured output and also a joinString or an output format.

    watch.json:22:3: error: "joinString" cannot stand beside "structuredOutput" [sentinel-structured-conflict]
     22 |   "joinString": ", "
        |   ^^^^^^^^^^^^
        hint: remove it: structured output is always one JSON value a line

    @@ watch.json
         ]
    -  },
    -  "joinString": ", "
    +  }
     }
`,"sentinel-event-unknown":`sentinel-event-unknown

Error. A trigger names an unknown event type.

    watch.json:8:7: error: "tool.results" is not an event type [sentinel-event-unknown]
     8 |       "tool.results"
       |       ^^^^^^^^^^^^^^
       hint: did you mean "tool.result"?

    @@ watch.json
         "on": [
    -      "tool.results"
    +      "tool.result"
         ]
`,"sentinel-condition-path":`sentinel-condition-path

Error. A condition's path is not in the events that it tests.

    watch.json:13:17: error: "data.isError" is not a path in the data of tool.result [sentinel-condition-path]
     13 |         "path": "data.isError",
        |                 ^^^^^^^^^^^^^^
        hint: did you mean "isError"?

    @@ watch.json
             "operator": "equals",
    -        "path": "data.isError",
    +        "path": "isError",
             "value": true
`,"sentinel-model-invalid":`sentinel-model-invalid

Error. A sentinel's model name cannot be resolved.

    watch.json:4:12: error: the sentinel's model "antropic/claude-haiku-4-5" names the unknown provider "antropic" [sentinel-model-invalid]
     4 |   "model": "antropic/claude-haiku-4-5",
       |            ^^^^^^^^^^^^^^^^^^^^^^^^^^^
       hint: did you mean "anthropic/claude-haiku-4-5"?

    @@ watch.json
       "name": "Watch",
    -  "model": "antropic/claude-haiku-4-5",
    +  "model": "anthropic/claude-haiku-4-5",
       "trigger": {
`,"sentinel-file-missing":`sentinel-file-missing

Warning. A sentinel's prompt or schema file is missing, so it will not load.

    watch.json:15:21: warning: "wacth.md" does not exist, so the sentinel "watch" will not load [sentinel-file-missing]
     15 |   "userPromptFile": "wacth.md"
        |                     ^^^^^^^^^^
        hint: did you mean "watch.md"?

    @@ watch.json
       "userPromptText": "Note anything odd.",
    -  "userPromptFile": "wacth.md"
    +  "userPromptFile": "watch.md"
     }
`,"sentinel-code-invalid":`sentinel-code-invalid

Warning. A sentinel's template or schema has a syntax error, so it will not load.

    watch.json:14:21: warning: the sentinel will not load, because of a syntax error: missing ) after argument list [sentinel-code-invalid]
     14 |   "userPromptText": "Judge <%= JSON.stringify(it.events %>"
        |                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        hint: correct the Eta template: each "<%" needs its "%>", with JavaScript between them

    @@ watch.json
       },
    -  "userPromptText": "Judge <%= JSON.stringify(it.events %>"
    +  "userPromptText": "Judge <%= JSON.stringify(it.events) %>"
     }
`,"sentinel-pattern-invalid":`sentinel-pattern-invalid

Warning. A matches condition is not a regular expression, so it never holds.

    watch.json:14:18: warning: "(fail" is not a regular expression: Unterminated group [sentinel-pattern-invalid]
     14 |         "value": "(fail"
        |                  ^^^^^^^
        hint: correct it, or use the operator "contains"

    @@ watch.json
             "path": "result",
    -        "value": "(fail"
    +        "value": "(fail|error)"
           }
`,"handoff-not-checkpointed":`handoff-not-checkpointed

Warning. One codon writes a file and a later one reads it, but no pattern checkpoints it.

    hank.json:15:27: warning: "edit" needs "notes.md" from "draft", but no pattern checkpoints it [handoff-not-checkpointed]
     15 |       "promptText": "Read notes.md and tighten it."
        |                           ^^^^^^^^
        note: hank.json:8:28: it is written here
        hint: add it to the "checkpointedFiles" of "draft", so that a resumed run has it

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Write notes.md."
    +      "promptText": "Write notes.md.",
    +      "checkpointedFiles": [
    +        "notes.md"
    +      ]
         },
`,"read-after-archive":`read-after-archive

Warning. A codon reads a file that was moved to the archive before it.

    hank.json:21:27: warning: "edit" will miss "notes.md": "draft" has moved it to the archive [read-after-archive]
     21 |       "promptText": "Read notes.md and tighten it."
        |                           ^^^^^^^^
        note: hank.json:13:9: it is archived here
        hint: archive it later, or read it from ../rigArchive/draft/

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Read notes.md and tighten it."
    +      "promptText": "Read ../rigArchive/draft/notes.md and tighten it."
         }
`,"archive-path-unknown":`archive-path-unknown

Warning. A ../rigArchive/ path names a directory that no step makes.

    hank.json:35:27: warning: "../rigArchive/revise-1/edit#1/project" cannot exist: archive directories have "-" where a runtime id has "#" [archive-path-unknown]
     35 |             "run": "cp -R ../rigArchive/revise-1/edit#1/project ."
        |                           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        hint: write "revise-1/edit-1"

    @@ hank.json
               "command": {
    -            "run": "cp -R ../rigArchive/revise-1/edit#1/project ."
    +            "run": "cp -R ../rigArchive/revise-1/edit-1/project ."
               }
`,"archive-glob-typo":`archive-glob-typo

Warning. An archive glob looks like a misspelling of a path that is used elsewhere.

    hank.json:10:9: warning: nothing else in the hank names "darfts", so this would archive nothing [archive-glob-typo]
     10 |         "darfts/**"
        |         ^^^^^^^^^^^
        hint: did you mean "drafts/**"?

    @@ hank.json
           "archiveOnSuccess": [
    -        "darfts/**"
    +        "drafts/**"
           ]
`,"archive-bare-directory":`archive-bare-directory

Warning. Under 0.11, an archive entry names a directory, which matches no file.

    hank.json:10:9: warning: "drafts" names a directory, and under 0.11 that archives nothing [archive-bare-directory]
     10 |         "drafts"
        |         ^^^^^^^^
        hint: write "drafts/**"

    @@ hank.json
           "archiveOnSuccess": [
    -        "drafts"
    +        "drafts/**"
           ]
`,"loop-archive-early":`loop-archive-early

Warning. Under 0.11, a loop with several codons archives between them.

    hank.json:29:7: warning: the loop "revise" archives between its codons too, so "check" will miss those files [loop-archive-early]
     29 |       "archiveOnSuccess": [
        |       ^^^^^^^^^^^^^^^^^^
        hint: move "archiveOnSuccess" to the loop's last codon, or to a codon after the loop

    @@ hank.json
               "promptText": "Do check.",
    -          "onFailure": "retry"
    +          "onFailure": "retry",
    +          "archiveOnSuccess": [
    +            "project/**"
    +          ]
             }
    -      ],
    -      "archiveOnSuccess": [
    -        "project/**"
           ]
`,"sidecar-invalid":`sidecar-invalid

Error. The sidecar is not JSON, or breaks its schema.

    hank.ci.json:5:19: error: "approval" must be true or false, not "true" [sidecar-invalid]
     5 |       "approval": "true"
       |                   ^^^^^^
       hint: write true without quotes

    @@ hank.ci.json
         "draft": {
    -      "approval": "true"
    +      "approval": true
         }
`,"sidecar-unknown-step":`sidecar-unknown-step

Error. The sidecar names a step that the hank does not have.

    hank.ci.json:4:5: error: the hank has no step "drafts" [sidecar-unknown-step]
     4 |     "drafts": {
       |     ^^^^^^^^
       hint: did you mean "draft"?

    @@ hank.ci.json
       "steps": {
    -    "drafts": {
    +    "draft": {
           "approval": true
`,"sidecar-wrong-step":`sidecar-wrong-step

Error. The sidecar gives a loop's option to a codon, or a codon's to a loop.

    hank.ci.json:5:7: error: "parallel" does not apply to the codon "item" [sidecar-wrong-step]
     5 |       "parallel": true
       |       ^^^^^^^^^^
       hint: set it on "map"

    @@ hank.ci.json
       "steps": {
    -    "item": {
    +    "map": {
           "parallel": true
`,"sidecar-ignore-invalid":`sidecar-ignore-invalid

Error. The sidecar ignores something that is not a warning.

    hank.ci.json:4:5: error: "duplicate-id" is an error, and only warnings can be ignored [sidecar-ignore-invalid]
     4 |     "duplicate-id"
       |     ^^^^^^^^^^^^^^
       hint: see \`hank explain duplicate-id\`

    @@ hank.ci.json
       "ignore": [
    -    "duplicate-id"
    +    "duplicate-name"
       ]
`,"sidecar-path-unsafe":`sidecar-path-unsafe

Error. A path in the sidecar leaves the workspace.

    hank.ci.json:5:18: error: "../notes.md" is not a path inside the workspace [sidecar-path-unsafe]
     5 |       "handoff": "../notes.md"
       |                  ^^^^^^^^^^^^^
       hint: write a relative path with forward slashes, and with no ".." or ".git" in it

    @@ hank.ci.json
         "draft": {
    -      "handoff": "../notes.md"
    +      "handoff": "notes.md"
         }
`,"carry-invalid":`carry-invalid

Error. The sidecar carries an input, or something else that no codon can write.

    hank.ci.json:4:5: error: "previous/known.json" cannot be carried, since no codon writes it [carry-invalid]
     4 |     "previous/known.json"
       |     ^^^^^^^^^^^^^^^^^^^^^
       hint: name a file that a codon writes; the next run finds "known.json" as "previous/known.json"

    @@ hank.ci.json
       "carry": [
    -    "previous/known.json"
    +    "known.json"
       ]
`,"previous-unavailable":`previous-unavailable

Warning. A codon names a file in previous/ that is not carried, or that its reads hides.

    hank.json:8:28: warning: "draft" names "previous/seen.json", but "seen.json" is not carried [previous-unavailable]
     8 |       "promptText": "Read \`previous/seen.json\`, if it is there."
       |                            ^^^^^^^^^^^^^^^^^^
       hint: add "seen.json" to "carry"

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Read \`previous/seen.json\`, if it is there."
    +      "promptText": "Read \`previous/known.json\`, if it is there."
         }
`,"param-invalid":`param-invalid

Error. A parameter has a name that cannot be used, or a default that it does not allow.

    hank.ci.json:5:18: error: the default of "language" cannot be "english" [param-invalid]
     5 |       "default": "english",
       |                  ^^^^^^^^^
       hint: use "en" or "fr"

    @@ hank.ci.json
         "language": {
    -      "default": "english",
    +      "default": "en",
           "choices": [
`,"sidecar-tool-unknown":`sidecar-tool-unknown

Error. The sidecar lists a tool that no harness has.

    hank.ci.json:7:9: error: there is no tool "Wirte" [sidecar-tool-unknown]
     7 |         "Wirte"
       |         ^^^^^^^
       hint: did you mean "Write"?

    @@ hank.ci.json
             "Read",
    -        "Wirte"
    +        "Write"
           ]
`,"expects-schema-invalid":`expects-schema-invalid

Error. A schema that a codon expects is missing, or is not a valid JSON Schema.

    rows.schema.json:2:11: error: the schema "rows.schema.json" is invalid: /type must be equal to one of the allowed values: array, boolean, integer, null, number, object, string [expects-schema-invalid]
     2 |   "type": "list"
       |           ^^^^^^
       hint: correct it, or name its draft in "$schema" (the default is 2020-12)

    @@ rows.schema.json
     {
    -  "type": "list"
    +  "type": "array"
     }
`,"expects-not-saved":`expects-not-saved

Warning. A codon must write a file that no pattern saves.

    hank.ci.json:7:11: warning: "draft" must write "notes.md", but no pattern saves it [expects-not-saved]
     7 |           "notes.md"
       |           ^^^^^^^^^^
       hint: add it to the "checkpointedFiles" of "draft", so that a resumed run has it

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Do draft."
    +      "promptText": "Do draft.",
    +      "checkpointedFiles": [
    +        "notes.md"
    +      ]
         }
`,"script-step-option":`script-step-option

Warning. A script step has an option that only an agent could use.

    hank.ci.json:6:7: warning: "tools" has no effect on "draft", which starts no agent [script-step-option]
     6 |       "tools": [
       |       ^^^^^^^
       note: hank.ci.json:5:13: this makes it a script step
       hint: remove it, or move it to a codon with an agent

    @@ hank.ci.json
         "draft": {
    -      "if": false,
    +      "if": "test -s todo.md",
           "tools": [
`,"continue-after-if":`continue-after-if

Warning. A codon continues one whose agent may not start.

    hank.json:17:27: warning: "build" continues "design", which may start no agent and then leaves no conversation [continue-after-if]
     17 |       "continuationMode": "continue-previous",
        |                           ^^^^^^^^^^^^^^^^^^^
        note: hank.ci.json:5:13: this decides
        hint: start "build" fresh, or write its prompt so that it can stand alone

    @@ hank.json
           "model": "haiku",
    -      "continuationMode": "continue-previous",
    +      "continuationMode": "fresh",
           "promptText": "Do build."
`,"attach-hidden":`attach-hidden

Error. A codon attaches a file that its reads hides.

    hank.ci.json:6:9: error: "draft" attaches "read_only_data_source/spec.md", which its "reads" hides [attach-hidden]
     6 |         "read_only_data_source/spec.md"
       |         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
       note: hank.ci.json:8:7: all that its agent may see
       hint: list it in "reads" too

    @@ hank.ci.json
           "reads": [
    -        "src/**"
    +        "src/**",
    +        "spec.md"
           ]
`,"approval-in-chain":`approval-in-chain

Error. A codon waits for approval, but the next one continues its conversation.

    hank.ci.json:5:7: error: the run would pause after "design", but "build" needs its conversation, which a pause loses [approval-in-chain]
     5 |       "approval": true
       |       ^^^^^^^^^^
       note: hank.json:17:27: the conversation goes on here
       hint: start "build" fresh and hand over through a file

    @@ hank.json
           "model": "haiku",
    -      "continuationMode": "continue-previous",
    +      "continuationMode": "fresh",
           "promptText": "Do build."
`,"continue-across-phase":`continue-across-phase

Error. A codon continues a conversation from another phase.

    hank.json:17:27: error: "build" is in the phase "implementation", but continues "design" from "design" [continue-across-phase]
     17 |       "continuationMode": "continue-previous",
        |                           ^^^^^^^^^^^^^^^^^^^
        hint: start "build" fresh and hand over through a file

    @@ hank.json
           "model": "haiku",
    -      "continuationMode": "continue-previous",
    +      "continuationMode": "fresh",
           "promptText": "Do build."
`,"tasks-with-exhaust":`tasks-with-exhaust

Error. A codon with tasks has exhaustWithPrompt, or is in a contextExceeded loop.

    hank.ci.json:5:7: error: "draft" has tasks, which keep its context small, and "exhaustWithPrompt", which fills it [tasks-with-exhaust]
     5 |       "tasks": {
       |       ^^^^^^^
       note: hank.json:9:7: the follow-up prompt
       hint: remove one of them

    @@ hank.json
           "continuationMode": "fresh",
    -      "promptText": "Do draft.",
    -      "exhaustWithPrompt": "Go on."
    +      "promptText": "Do draft."
         }
`,"loop-needs-limit":`loop-needs-limit

Error. A loop has parallel, each or only codons with an if, but no iteration limit to work with.

    hank.ci.json:5:7: error: "each" needs a number of iterations, but "map" ends when its context is full [loop-needs-limit]
     5 |       "each": "items/*"
       |       ^^^^^^
       hint: end the loop with an "iterationLimit"

    @@ hank.json
           "terminateOn": {
    -        "type": "contextExceeded"
    +        "type": "iterationLimit",
    +        "limit": 4
           },
`,"parallel-continues":`parallel-continues

Error. The first codon of a parallel loop, or the one after the loop, continues a conversation.

    hank.json:16:31: error: "item" continues the iteration before, but those of "map" run side by side [parallel-continues]
     16 |           "continuationMode": "continue-previous",
        |                               ^^^^^^^^^^^^^^^^^^^
        note: hank.ci.json:5:7: the loop is parallel
        hint: make it "fresh", or take "parallel" off

    @@ hank.json
               "model": "haiku",
    -          "continuationMode": "continue-previous",
    +          "continuationMode": "fresh",
               "promptText": "Do item.",
`,"parallel-reads-archive":`parallel-reads-archive

Error. A parallel loop reads what its other iterations archive.

    hank.json:17:37: error: "item" reads the archive of "map", but a parallel iteration sees nothing of the others [parallel-reads-archive]
     17 |           "promptText": "Start from ../rigArchive/map-0/item-0/ if it exists.",
        |                                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^
        note: hank.ci.json:5:7: the loop is parallel
        hint: read it in a codon after the loop, or take "parallel" off

    @@ hank.ci.json
         "map": {
    -      "parallel": true
    +      "parallel": false
         }
`,"parallel-pauses":`parallel-pauses

Error. A codon in a parallel loop has approval or tasks.

    hank.ci.json:8:7: error: "item" cannot have "approval", because its iterations run side by side [parallel-pauses]
     8 |       "approval": true
       |       ^^^^^^^^^^
       note: hank.ci.json:5:7: the loop is parallel
       hint: move that work to a codon after the loop

    @@ hank.ci.json
         "map": {
    -      "parallel": true
    +      "parallel": false
         },
`,"mcp-server-invalid":`mcp-server-invalid

Error. An MCP server has a name that the agent programs cannot use.

    hank.ci.json:6:9: error: "my docs" cannot be a server's name [mcp-server-invalid]
     6 |         "my docs": {
       |         ^^^^^^^^^
       hint: use letters and digits, with a single "-" or "_" between words

    @@ hank.ci.json
           "mcpServers": {
    -        "my docs": {
    +        "my-docs": {
               "command": "docs"
`,"mcp-file-missing":`mcp-file-missing

Warning. An MCP server's script is not in the hank's directory, and no rig could make it.

    hank.ci.json:9:13: warning: "mcp/doc.mjs" is not in the hank's directory, and no rig puts it into the workspace [mcp-file-missing]
     9 |             "mcp/doc.mjs"
       |             ^^^^^^^^^^^^^
       hint: did you mean "docs.mjs"?

    @@ hank.ci.json
               "args": [
    -            "mcp/doc.mjs"
    +            "mcp/docs.mjs"
               ]
`,"skill-unusable":`skill-unusable

Error. A skill has no SKILL.md with a description, or its codon has no tool to read it with.

    hank.ci.json:6:9: error: "skills/SKILL.md" does not exist [skill-unusable]
     6 |         "skills"
       |         ^^^^^^^^
       hint: name a folder whose SKILL.md begins with a "name" and a "description" between two "---" lines

    @@ hank.ci.json
           "skills": [
    -        "skills"
    +        "skills/changelog"
           ]
`,"network-invalid":`network-invalid

Error. The sidecar's network lists something that is neither a host nor a short name.

    hank.ci.json:7:9: error: "https://example.org/docs" is a URL, not a host [network-invalid]
     7 |         "https://example.org/docs"
       |         ^^^^^^^^^^^^^^^^^^^^^^^^^^
       hint: write "example.org"

    @@ hank.ci.json
             "npm",
    -        "https://example.org/docs"
    +        "example.org"
           ]
`,"network-blocks-tool":`network-blocks-tool

Warning. A codon lists WebSearch, but its network does not allow provider-tools.

    hank.ci.json:7:9: warning: "draft" has "WebSearch", which its closed network would refuse [network-blocks-tool]
     7 |         "WebSearch"
       |         ^^^^^^^^^^^
       hint: add "provider-tools" to its "network"

    @@ hank.ci.json
         "draft": {
    -      "network": [],
    +      "network": [
    +        "provider-tools"
    +      ],
           "tools": [
`,"required-env-missing":`required-env-missing

Error. With --check-env, a variable in requirements.env is not set.

    hank.json:4:7: error: the required variable "TRACKER_URL" is not set [required-env-missing]
     4 |       "TRACKER_URL"
       |       ^^^^^^^^^^^^^
       hint: set TRACKER_URL or HANKWEAVE_TRACKER_URL (in a workflow, under the step's env)

    @@ environment
     ANTHROPIC_API_KEY=made-up
    +TRACKER_URL=https://tracker.example
`,"required-tool-missing":`required-tool-missing

Error. With --check-env, a program in requirements.tools is not on PATH.

    hank.json:4:7: error: the required program "shh" is not on PATH [required-tool-missing]
     4 |       "shh"
       |       ^^^^^
       hint: install it before the run

    @@ hank.json
         "tools": [
    -      "shh"
    +      "sh"
         ]
`,"harness-not-ready":`harness-not-ready

Error. With --check-env, a codon's model has no usable credentials.

    hank.json:6:16: error: Model "haiku" needs ANTHROPIC_API_KEY; it is not set [harness-not-ready]
     6 |       "model": "haiku",
       |                ^^^^^^^
       hint: set ANTHROPIC_API_KEY (in a workflow, under the step's env), or rehearse the hank, which needs no key

    @@ environment
    +ANTHROPIC_API_KEY=made-up
`,"harness-may-be-needed":`harness-may-be-needed

Warning. With --check-env, no model has credentials, and an if may yet start an agent.

    hank.json:6:16: warning: the run will fail if the agent of "draft" is to start: Model "haiku" needs ANTHROPIC_API_KEY; it is not set [harness-may-be-needed]
     6 |       "model": "haiku",
       |                ^^^^^^^
       hint: set ANTHROPIC_API_KEY (in a workflow, under the step's env), or rehearse the hank, which needs no key

    @@ environment
    +ANTHROPIC_API_KEY=made-up
`,"command-not-found":`command-not-found

Error. With --check-env, an if or an until begins with a program that is not on PATH.

    hank.ci.json:5:13: error: the command "gerp" of "if" is not found on PATH [command-not-found]
     5 |       "if": "gerp -q FAIL test.log"
       |             ^^^^^^^^^^^^^^^^^^^^^^^
       hint: mend its name, or install it before the run

    @@ hank.ci.json
         "draft": {
    -      "if": "gerp -q FAIL test.log"
    +      "if": "grep -q FAIL test.log"
         }
`};var user_error=__webpack_require__(8745),table=__webpack_require__(87220),wording=__webpack_require__(21096);const USAGE=`Usage: hank explain [RULE]

Describes a rule, with a hank that raises it and the fix. With no RULE, lists them all.
`;async function explain([id,...rest],host){if(rest.length>0)throw new user_error.eb("explain takes one rule","run `hank explain` for the list");return host.stdout.write(id===void 0?list():id==="--help"||id==="-h"?USAGE:page(id)),0}function list(){const width=Math.max(...Object.keys(table.y).map(id=>id.length));return Object.entries(table.y).map(([id,{severity,summary}])=>`${id.padEnd(width)}  ${severity.padEnd(7)}  ${summary}
`).join("")}function page(id){const text=(0,table.K)(id)?RULE_PAGES[id]:void 0;if(text)return text;const remedy=(0,wording.au)(id,Object.keys(table.y))??"run `hank explain` for the list";throw new user_error.eb(`there is no rule ${(0,wording.hD)(id)}`,remedy)}}),87220:((__unused_webpack_module,__webpack_exports__,__webpack_require__)=>{__webpack_require__.d(__webpack_exports__,{K:()=>isRuleId,y:()=>RULES});const error=summary=>({severity:"error",summary}),warning=summary=>({severity:"warning",summary}),
RULES={"hank-unreadable":error("The hank file is not a regular file of JSON within the limits."),"unknown-field":error("An object has a field that the format does not know."),"invalid-field":error("A required field is missing, or a value has the wrong type or range."),"nested-loop":error("A loop holds another loop."),"duplicate-key":warning("An object has the same key twice, so the first value is dropped."),"field-ignored":warning("A field is accepted but has no effect."),"retry-config-without-r\
etry":error('A codon has a retryConfig, but its onFailure is not "retry".'),"duplicate-id":error("Two codons or loops have the same id."),"duplicate-name":warning("Two codons have the same name."),"settings-invalid":error("hankweave.json or a HANKWEAVE_RUNTIME_ variable is invalid."),"prompt-required":error("A codon has no prompt."),"system-prompt-conflict":error("A codon has both a system prompt file and system prompt text."),"global-prompt-conflict":error("The hank has both a global system pro\
mpt file and global system prompt text."),"prompt-file-missing":error("A prompt file is missing or cannot be read."),"prompt-file-empty":warning("A prompt file, or the list of them, is empty."),"prompt-file-large":warning("A prompt file is larger than 1 MiB."),"prompt-file-encoding":warning("A prompt file is not UTF-8 text."),"prompt-front-matter":error("A prompt's front matter has an unknown key or a value of the wrong type."),"prompt-variable-unknown":warning("A prompt seems to have a variable\
 or a placeholder, which stays as written."),"variable-not-filled":warning("A command, path or value has a template variable, which only prompts can use."),"placeholder-invalid":error("A placeholder is misspelt, has no value, or stands where it is not filled in."),"model-invalid":error("A model name cannot be resolved."),"model-provider-unknown":warning("A model's provider is not one that is built in."),"model-misspelt":warning("A model is not known, but one with nearly the same name is."),"mode\
l-needs-login":warning("A model's provider takes no key, only a login that is stored on the machine."),"model-definition-incomplete":error("An entry of models describes a new model, but has neither basedOn nor limit."),"hank-ref-can-move":warning("A hank from another repository is named by a branch or a tag, not by a commit."),"path-empty":error("A path is the empty string."),"path-not-portable":error("A path is absolute, or has a backslash or a NUL."),"path-escapes":error("A path leaves the han\
k's directory."),"path-symlink":error("A path is, or goes through, a symbolic link."),"path-git-metadata":error("A path leads into .git."),"archive-path-unsafe":error('An archive glob is absolute or contains "..".'),"copy-source-missing":error("A copy rig's source is not in the hank's directory."),"copy-source-is-hank-dir":error("A copy rig copies the hank's directory itself."),"copy-target-invalid":error("A copy rig's destination is outside the workspace, or is reserved."),"copy-tree-unsafe":error(
"A copied directory holds a symbolic link or a special file."),"copy-tree-nested-gitignore":error("Under 0.13, a copied directory holds a .gitignore of its own."),"copy-source-ignored":error("Under 0.13, the ignore rules exclude a copied directory."),"copy-entries-ignored":warning("Under 0.13, the ignore rules drop entries from a copied directory."),"rig-command-blank":error("A rig's command is only white space."),"rig-command-dangerous":warning("A rig's command looks as if it destroys something\
 outside the workspace."),"fresh-in-context-loop":error("A contextExceeded loop has a fresh codon, so it would never end."),"continue-first-codon":warning("The first codon continues, but nothing comes before it."),"continue-after-context-loop":error("A codon continues a conversation that a contextExceeded loop has filled."),"continue-after-exhaust":error("A codon continues a conversation that exhaustWithPrompt has filled."),"continue-model-mismatch":error("A codon continues a conversation that r\
an on another model."),"continue-without-checkpoint":warning("A codon continues one that has no checkpointedFiles."),"continue-after-ignore":warning("A codon continues one whose failure is ignored."),"loop-rig-can-fail":warning("A rig command in a loop has no allowFailure, so one failure ends the loop."),"loop-codon-aborts":warning("A codon in a loop has no onFailure, so one failure aborts the run."),"shares-need-proportional":error("A budget has shares, but no proportional allocation."),"propor\
tional-needs-dollars":error("A proportional budget has no maxDollars to divide."),"shares-over-one":error("A budget's shares add up to more than 1."),"shares-unknown-child":error("A share names something that is not a direct child."),"budget-cap-above-share":warning("A step's maxDollars is above its share, so it never applies."),"budget-unallocated":warning("A part of a budget is given to no step."),"budget-zero-share":warning("The shares use up the hank's budget and leave a codon nothing."),"bu\
dget-time-with-exhaust":warning("A time limit may end a codon before exhaustWithPrompt has filled its context."),"budget-fail-with-retry":warning("A codon retries, but a spent budget fails it for good."),"budget-fail-late-in-pool":warning("Earlier steps may drain a shared budget and so fail a later one."),"budget-time-above-loop":warning("A codon's time limit is above its loop's, so it never applies."),"budget-model-unpriced":warning("A dollar limit covers a model whose price is unknown or zero."),
"budget-model-refused":error('A dollar limit covers a model with no known price, and unpricedModels is "refuse".'),"loop-unbudgeted":warning("A long loop has no dollar budget."),"sentinel-config-unloadable":error("A sentinel's config file is missing or invalid."),"sentinel-duplicate-id":error("A codon has two sentinels with the same id."),"sentinel-prompt-required":error("A sentinel has no user prompt."),"sentinel-conversation-needs-system":error("A conversational sentinel has no system prompt."),
"sentinel-structured-source":error("A sentinel's structured output has the wrong source for its kind."),"sentinel-structured-conflict":error("A sentinel has structured output and also a joinString or an output format."),"sentinel-event-unknown":error("A trigger names an unknown event type."),"sentinel-condition-path":error("A condition's path is not in the events that it tests."),"sentinel-model-invalid":error("A sentinel's model name cannot be resolved."),"sentinel-file-missing":warning("A sent\
inel's prompt or schema file is missing, so it will not load."),"sentinel-code-invalid":warning("A sentinel's template or schema has a syntax error, so it will not load."),"sentinel-pattern-invalid":warning("A matches condition is not a regular expression, so it never holds."),"handoff-not-checkpointed":warning("One codon writes a file and a later one reads it, but no pattern checkpoints it."),"read-after-archive":warning("A codon reads a file that was moved to the archive before it."),"archive-\
path-unknown":warning("A ../rigArchive/ path names a directory that no step makes."),"archive-glob-typo":warning("An archive glob looks like a misspelling of a path that is used elsewhere."),"archive-bare-directory":warning("Under 0.11, an archive entry names a directory, which matches no file."),"loop-archive-early":warning("Under 0.11, a loop with several codons archives between them."),"sidecar-invalid":error("The sidecar is not JSON, or breaks its schema."),"sidecar-unknown-step":error("The \
sidecar names a step that the hank does not have."),"sidecar-wrong-step":error("The sidecar gives a loop's option to a codon, or a codon's to a loop."),"sidecar-ignore-invalid":error("The sidecar ignores something that is not a warning."),"sidecar-path-unsafe":error("A path in the sidecar leaves the workspace."),"carry-invalid":error("The sidecar carries an input, or something else that no codon can write."),"previous-unavailable":warning("A codon names a file in previous/ that is not carried, o\
r that its reads hides."),"param-invalid":error("A parameter has a name that cannot be used, or a default that it does not allow."),"sidecar-tool-unknown":error("The sidecar lists a tool that no harness has."),"expects-schema-invalid":error("A schema that a codon expects is missing, or is not a valid JSON Schema."),"expects-not-saved":warning("A codon must write a file that no pattern saves."),"mcp-server-invalid":error("An MCP server has a name that the agent programs cannot use."),"mcp-file-mi\
ssing":warning("An MCP server's script is not in the hank's directory, and no rig could make it."),"skill-unusable":error("A skill has no SKILL.md with a description, or its codon has no tool to read it with."),"network-invalid":error("The sidecar's network lists something that is neither a host nor a short name."),"network-blocks-tool":warning("A codon lists WebSearch, but its network does not allow provider-tools."),"approval-in-chain":error("A codon waits for approval, but the next one contin\
ues its conversation."),"continue-across-phase":error("A codon continues a conversation from another phase."),"tasks-with-exhaust":error("A codon with tasks has exhaustWithPrompt, or is in a contextExceeded loop."),"loop-needs-limit":error("A loop has parallel, each or only codons with an if, but no iteration limit to work with."),"parallel-continues":error("The first codon of a parallel loop, or the one after the loop, continues a conversation."),"parallel-reads-archive":error("A parallel loop \
reads what its other iterations archive."),"parallel-pauses":error("A codon in a parallel loop has approval or tasks."),"script-step-option":warning("A script step has an option that only an agent could use."),"continue-after-if":warning("A codon continues one whose agent may not start."),"attach-hidden":error("A codon attaches a file that its reads hides."),"required-env-missing":error("With --check-env, a variable in requirements.env is not set."),"required-tool-missing":error("With --check-en\
v, a program in requirements.tools is not on PATH."),"harness-not-ready":error("With --check-env, a codon's model has no usable credentials."),"harness-may-be-needed":warning("With --check-env, no model has credentials, and an if may yet start an agent."),"command-not-found":error("With --check-env, an if or an until begins with a program that is not on PATH.")};function isRuleId(id){return Object.hasOwn(RULES,id)}}),21096:((__unused_webpack_module,__webpack_exports__,__webpack_require__)=>{__webpack_require__.
d(__webpack_exports__,{au:()=>didYouMean,gP:()=>either,hD:()=>quote,pA:()=>nearest});var fastest_levenshtein__WEBPACK_IMPORTED_MODULE_0__=__webpack_require__(21916);const LONGEST_QUOTE=120,MOST_CANDIDATES=300;function quote(value){const json=typeof value=="number"?String(value):JSON.stringify(value)??"nothing";return json.length>LONGEST_QUOTE?`${json.slice(0,LONGEST_QUOTE)}\u2026`:json}function either(words){return words.length<2?words.join(""):`${words.slice(0,-1).join(", ")} or ${words.at(-1)}`}
function nearest(word,candidates){const plain=text=>text.toLowerCase().replace(/[-_\s]/g,""),typed=plain(word);let best,bound=typed.length<3?1:typed.length<10?3:4,tried=0;for(const candidate of candidates){if(++tried>MOST_CANDIDATES)break;const meant=plain(candidate);if(Math.abs(meant.length-typed.length)>=bound)continue;const edits=(0,fastest_levenshtein__WEBPACK_IMPORTED_MODULE_0__.Io)(typed,meant);edits<bound&&edits*2<=meant.length&&([best,bound]=[candidate,edits])}return best}function didYouMean(word,candidates){
const meant=nearest(word,candidates);return meant===void 0?void 0:`did you mean ${quote(meant)}?`}}),21916:((__unused_webpack_module,exports2)=>{var __webpack_unused_export__;__webpack_unused_export__=!0,exports2.Io=__webpack_unused_export__=void 0;var peq=new Uint32Array(65536),myers_32=function(a,b){for(var n=a.length,m=b.length,lst=1<<n-1,pv=-1,mv=0,sc=n,i=n;i--;)peq[a.charCodeAt(i)]|=1<<i;for(i=0;i<m;i++){var eq=peq[b.charCodeAt(i)],xv=eq|mv;eq|=(eq&pv)+pv^pv,mv|=~(eq|pv),pv&=eq,mv&lst&&sc++,
pv&lst&&sc--,mv=mv<<1|1,pv=pv<<1|~(xv|mv),mv&=xv}for(i=n;i--;)peq[a.charCodeAt(i)]=0;return sc},myers_x=function(b,a){for(var n=a.length,m=b.length,mhc=[],phc=[],hsize=Math.ceil(n/32),vsize=Math.ceil(m/32),i=0;i<hsize;i++)phc[i]=-1,mhc[i]=0;for(var j=0;j<vsize-1;j++){for(var mv_1=0,pv_1=-1,start_1=j*32,vlen_1=Math.min(32,m)+start_1,k=start_1;k<vlen_1;k++)peq[b.charCodeAt(k)]|=1<<k;for(var i=0;i<n;i++){var eq=peq[a.charCodeAt(i)],pb=phc[i/32|0]>>>i&1,mb=mhc[i/32|0]>>>i&1,xv=eq|mv_1,xh=((eq|mb)&pv_1)+
pv_1^pv_1|eq|mb,ph=mv_1|~(xh|pv_1),mh=pv_1&xh;ph>>>31^pb&&(phc[i/32|0]^=1<<i),mh>>>31^mb&&(mhc[i/32|0]^=1<<i),ph=ph<<1|pb,mh=mh<<1|mb,pv_1=mh|~(xv|ph),mv_1=ph&xv}for(var k=start_1;k<vlen_1;k++)peq[b.charCodeAt(k)]=0}for(var mv=0,pv=-1,start=j*32,vlen=Math.min(32,m-start)+start,k=start;k<vlen;k++)peq[b.charCodeAt(k)]|=1<<k;for(var score=m,i=0;i<n;i++){var eq=peq[a.charCodeAt(i)],pb=phc[i/32|0]>>>i&1,mb=mhc[i/32|0]>>>i&1,xv=eq|mv,xh=((eq|mb)&pv)+pv^pv|eq|mb,ph=mv|~(xh|pv),mh=pv&xh;score+=ph>>>m-1&
1,score-=mh>>>m-1&1,ph>>>31^pb&&(phc[i/32|0]^=1<<i),mh>>>31^mb&&(mhc[i/32|0]^=1<<i),ph=ph<<1|pb,mh=mh<<1|mb,pv=mh|~(xv|ph),mv=ph&xv}for(var k=start;k<vlen;k++)peq[b.charCodeAt(k)]=0;return score},distance=function(a,b){if(a.length<b.length){var tmp=b;b=a,a=tmp}return b.length===0?a.length:a.length<=32?myers_32(a,b):myers_x(a,b)};exports2.Io=distance;var closest=function(str,arr){for(var min_distance=1/0,min_index=0,i=0;i<arr.length;i++){var dist=distance(str,arr[i]);dist<min_distance&&(min_distance=
dist,min_index=i)}return arr[min_index]};__webpack_unused_export__=closest})};
