# Folders that are left out. A name belongs here only if it can mean nothing else.
caches:
  - node_modules bower_components .pnpm-store .yarn-cache __pycache__ __pypackages__
  - .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .eggs .import_linter_cache
  - .next .nuxt .svelte-kit .turbo .parcel-cache .vite .angular .docusaurus .nyc_output
  - .gradle .dart_tool .stack-work .zig-cache zig-cache DerivedData

# A folder that holds one of these is left out too.
marks: CACHEDIR.TAG pyvenv.cfg conda-meta

# These names prove nothing, so what is in them is copied, but only while it is small.
outputs:
  - build dist out target bin obj _build _site site vendor Pods coverage htmlcov tmp .cache .output .terraform
  - venv env .venv zig-out storybook-static playwright-report test-results log logs

# What a tool surely made, as is a compiled program. Deleting it never needs a copy.
products: .o .a .so .dylib .dll .exe .obj .pdb .class .jar .war .whl .wasm .rlib .pyc .map .log .tsbuildinfo

# The files in a `.git` folder that are followed as files. Refs and the index are asked of git.
in_git:
  - config config.worktree shallow hooks info
  - MERGE_HEAD MERGE_MODE MERGE_MSG CHERRY_PICK_HEAD REVERT_HEAD rebase-apply rebase-merge sequencer

# A command that is made of these alone waits for no snapshot. Where one does write, the analysis says so.
readers:
  - cat cut diff du echo file find grep head jq ls nl pwd rg sort stat tail tr wc which
git_readers: blame diff grep log ls-files rev-parse show status

# These change the paths that they name, and no others.
plain_writers: cat echo mkdir printf rm rmdir touch truncate unlink
