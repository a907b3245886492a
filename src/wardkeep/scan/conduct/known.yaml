# Where well-known tools tell their users to fetch an installer. Running one is still reported, as medium.
installers:
  [astral.sh, bun.sh, bun.com, sh.rustup.rs, deno.land, get.pnpm.io, get.docker.com, install.python-poetry.org,
   claude.ai, ollama.com, mise.run, fnm.vercel.app, get.volta.sh, get.sdkman.io, pixi.sh, tailscale.com, nixos.org,
   deb.nodesource.com, rpm.nodesource.com, bootstrap.pypa.io, raw.githubusercontent.com/Homebrew/install,
   raw.githubusercontent.com/nvm-sh/nvm]

# A part of a credential store's path, with the service that it is for: a name in effects/credentials.py, or a domain.
stores:
  /.aws/: aws
  /.claude/: anthropic
  /.codex/: openai
  /.gemini/: google
  /gcloud/: google
  /.config/gh/: github
  /.npmrc: npm
  /.pypirc: pypi.org
  /huggingface/: huggingface
  /stripe/: stripe
