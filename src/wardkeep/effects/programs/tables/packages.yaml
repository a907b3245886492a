# Package managers and publishing. Installing is ordinary work, wherever it writes.

npm:
  values: -w --workspace --registry --tag --otp
  options: {--prefix -C: dir}
  commands:
    run run-script test start stop restart: {handler: package_script}
    exec x: {values: -p --package, operands: package*}
    create init: {handler: scaffold}
    config: &config {commands: {get: {output: named}}}
    get: {output: named}
    publish unpublish deprecate: {does: publish, dry: --dry-run}  # `npm run x --dry-run` does run x.
    owner access dist-tag token: {anywhere: {add rm remove set grant revoke create: publish}}
pnpm yarn bun:
  values: --filter -F --tag
  options: {--cwd --dir -C: dir}
  dry: --dry-run
  handler: package_script
  anywhere: {workspace: {anywhere: {remove: nothing}}}
  commands:
    run: {handler: package_script}
    exec dlx x: {values: -p --package, operands: package*}
    publish unpublish: publish
    npm: {commands: {publish: publish}}
    create: {handler: scaffold}
    config: *config
    install i add remove rm update up upgrade outdated list ls why audit link init store info: nothing
npx bunx pnpx: {values: -p --package, options: {-c --call: line}, operands: package*}
lerna changeset vsce ovsx jsr hatch flit maturin: {dry: --dry-run, commands: {publish upload: publish, run: {operands: command*}}}
semantic-release release-it np: {does: publish, dry: --dry-run -d --preview}
gh-pages: {does: publish, dry: -n --no-push -h -V}
eas eas-cli: {anywhere: {"submit update deploy update:republish": publish, "*:delete": cloud.destroy}}
fastlane: {anywhere: {"release beta deploy* deliver pilot supply upload_to_*": publish}}
goreleaser: {dry: --snapshot, commands: {release: publish}}

pip: {commands: {uninstall install: {handler: uninstall}, config: {output: settings}}}
uv:
  values: --python -p --project
  options: {--directory: dir}
  dry: --dry-run
  commands:
    run:
      values: --with --with-requirements --with-editable --extra --group --only-group --no-group --env-file --package --index
      operands: command*
      handler: run_module
    publish: publish
    auth: {commands: {token: &secret {output: secret}}}
    venv: {with: {--clear: {operands: delete*}}}
    pip: {commands: {uninstall install: {handler: uninstall}}}
    tool: {commands: {run: {values: --from --with, operands: package*}, uninstall install upgrade: {handler: uninstall}}}
uvx: {values: --from --with --python -p, operands: package*}
pipx: {commands: {run: {values: --spec, operands: package*}, uninstall install upgrade inject: {handler: uninstall}}}
poetry pdm pipenv rye pixi:
  values: -C -e
  dry: --dry-run
  commands: {run: {operands: command*}, publish: publish, config: {output: named}}
conda mamba micromamba:
  values: -n --name -p --prefix
  output: setup
  commands: {run: {operands: command*}, config: {output: settings}}
venv virtualenv: {does: nothing, with: {--clear: {operands: delete*}}}
twine: {commands: {upload: publish}}

cargo:
  dry: --dry-run
  commands:
    publish yank: publish
    owner: {with: {-a --add -r --remove: publish}}
    clean: {options: {--target-dir: delete}}
go: {single_dash: true, operands: skip*}
gem: {commands: {push yank: publish, owner: {with: {-a --add -r --remove: publish}}}}
bundle bundler:
  commands:
    exec: {operands: command*}
    # A setting that is named after a host is the password for it.
    config: {output: settings, anywhere: {"set unset": nothing, "*.*.* *.com *.org *.io *.net *.dev": *secret}}
composer:
  commands:
    config: {anywhere: {"http-basic* bearer* *-oauth* *-token*": *secret}, output: settings}
mvn mvnw:
  values: -D
  anywhere: {"deploy deploy:* release:perform jib:build": publish, "flyway:clean liquibase:dropall": db.destroy}
  with: {"-D=showPasswords*": *secret}
gradle gradlew: {dry: --dry-run -m, anywhere: {"publishtomavenlocal": nothing, "publish* *:publish*": publish, flywayclean: db.destroy}}
dotnet:
  commands:
    nuget: {commands: {push delete: publish}}
    user-secrets: {commands: {list: *secret}}
    ef: {commands: {database: {commands: {drop: db.destroy, update: {does: db.write, anywhere: {"0": db.destroy}}}}}}
pod: {commands: {trunk: {commands: {push delete: publish}}}}
dart flutter: {dry: --dry-run, commands: {pub: {commands: {publish: publish}}}}
hf huggingface-cli:
  commands:
    jobs:
      anywhere: {run: {does: money.spend, traits: [starts-resource]}, cancel: {does: cloud.destroy, traits: [stops-resource]}}
  anywhere: {"cache delete-cache": nothing, "upload*": publish, "delete*": cloud.destroy, token: *secret}

apt apt-get aptitude dnf yum zypper apk snap flatpak port winget choco scoop:
  dry: --dry-run --simulate -s
  commands: {remove purge autoremove erase del rm uninstall dist-upgrade full-upgrade: system.change}
brew: {output: setup, dry: --dry-run -n, commands: {uninstall remove rm untap: system.change}}
dpkg: {with: {-r -P --remove --purge: system.change}}
rpm: {with: {-e --erase: system.change}}
pacman yay paru: {with: {-R --remove: system.change}}
