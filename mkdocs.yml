# `make docs` builds the manual into site/. The site loads nothing from another host.
site_name: Wardkeep
site_description: A firewall and flight recorder for local AI agents.
strict: true
hooks: [docs/site_hooks.py]
exclude_docs: |
  site_hooks.py
  __pycache__/

validation:
  nav: {omitted_files: warn, not_found: warn, absolute_links: warn}
  links: {not_found: warn, anchors: warn, absolute_links: warn, unrecognized_links: warn}

theme:
  name: material
  font: false
  icon: {logo: material/shield-check}
  features: [navigation.sections, navigation.footer, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey}

extra_css: [site.css]
plugins: [search]

markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences

nav:
  - Start:
      - Home: index.md
      - Installing: usage.md
      - Tutorial: tutorial.md
      - Concepts: concepts.md
  - Guides:
      - clients.md
      - approvals.md
      - channels.md
      - dashboard.md
      - undo.md
      - overnight.md
      - recipes.md
      - headless.md
      - apps.md
      - troubleshooting.md
  - Reference:
      - commands.md
      - policy.md
      - effects.md
      - confinement.md
      - snapshots.md
      - Sessions: sessions.md
      - doors.md
      - record.md
      - formats.md
      - Scripting: interfaces.md
      - Optional tools:
          - privacy.md
          - Reviewers: reviewers.md
          - scan.md
          - probe.md
          - comply.md
          - ledger.md
          - ledger-server.md
          - feeds.md
          - router.md
          - task.md
  - Background:
      - threat-model.md
      - architecture.md
      - measurements.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - SECURITY.md
