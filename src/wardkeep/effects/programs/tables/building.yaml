# Scaffolders, builders and test runners. The role `clear` is a folder that they empty before they fill it.

# Scaffolders refuse a folder that is not empty, unless they are told to overwrite it. `npm create x` runs create-x.
# Every create-x goes by the front of its name.
create:
  values: -t --template -m --manager --packageManager
  with: &overwrites {--overwrite --override --force -f --no-dir-check: {operands: clear skip*}}
nuxi nuxt laravel vue vue-cli quasar sv: {values: -t --template -p --preset, commands: {init new create: {with: *overwrites}}}
giget: {with: {--force-clean: {operands: skip clear}}}
degit tiged: {with: {-f --force: {operands: skip clear}}}

vite:
  options: {--outDir: touch}
  does: nothing
  with: {--emptyOutDir: {options: {--outDir: clear}}}
tsc esbuild: {options: {--outDir --outdir: touch}, does: nothing}
tsup tsdown: {options: {-d --out-dir: touch}, with: {--clean: {options: {-d --out-dir: clear}}}}
babel swc: {options: {-d --out-dir: touch}, with: {--delete-dir-on-start: {options: {-d --out-dir: clear}}}}
webpack webpack-cli rspack:
  options: {-o --output-path: touch}
  with: {--output-clean: {options: {-o --output-path: clear}}}
ng: {commands: {build: {options: {--output-path: clear}}, deploy: publish}}
astro vitepress: {commands: {build: {options: {--outDir: clear}}}}
docusaurus: {commands: {build: {options: {--out-dir: clear}}, deploy: publish}}
storybook: {commands: {build: {options: {-o --output-dir: clear}}}}
vue-cli-service: {commands: {build: {options: {--dest: clear}, with: {--no-clean: {options: {--dest: touch}}}}}}
expo: {commands: {export: {options: {--output-dir: clear}}, publish: publish}}
sphinx-build: {values: -b -M -c -d -D -j -t -w, operands: skip touch skip*}
typedoc: {options: {--out: clear}}
mkdocs:
  commands:
    build: {options: {-d --site-dir: clear}, with: {--dirty: {options: {-d --site-dir: touch}}}}
    gh-deploy: publish
jekyll: {options: {-d --destination: clear}, does: nothing}
hugo:
  options: {-d --destination: touch}
  with: {--cleanDestinationDir: {options: {-d --destination: clear}}}
  commands: {deploy: {does: publish, dry: --dryRun}}
zola: {commands: {build: {options: {-o --output-dir: clear}}}}
mdbook: {commands: {build clean: {options: {-d --dest-dir: clear}}}}
pelican: {options: {-o --output: touch}, with: {-d --delete-output-directory: {options: {-o --output: clear}}}}
pyinstaller: {options: {--distpath --workpath: touch}, does: nothing}

# Their other operands name tests or topics, so `pytest deploy` deploys nothing.
pytest py.test: {values: -k -m -c -p -o -n -W --ignore --deselect, options: {--basetemp: clear}, handler: tests}
unittest mocha ava: {handler: tests}
jest: {values: -t -c --config, options: {--coverageDirectory: touch}, handler: tests}
vitest: {values: -t -c --config, options: {--coverage.reportsDirectory: clear}, handler: tests}
playwright: {commands: {test: {values: -g -c --config --project, options: {--output: clear}, handler: tests}}}
nyc c8: {values: -r --reporter, options: {-t --temp-dir --temp-directory: clear}, operands: command*}
rspec phpunit ctest behave cucumber: {}
