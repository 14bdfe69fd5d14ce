# scripts/site builds the manual with this. It first copies the pages to build/site-source, as the README lies outside docs/.
site_name: envforge
docs_dir: build/site-source
site_dir: build/site
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
extra_css: [docs/site.css]
extra: {generator: false}
use_directory_urls: false
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}
markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}  # the anchors that GitHub makes
nav:
  - Start: README.md
  - Guides:
      - docs/guides/first-environment.md
      - docs/guides/daily-loop.md
      - docs/guides/someone-elses-repository.md
      - docs/guides/is-my-gpu-used.md
      - docs/guides/when-training-fails.md
      - docs/guides/after-a-driver-update.md
      - docs/guides/an-old-driver.md
      - docs/guides/setting-up-a-lab.md
      - docs/guides/teaching-a-course.md
      - docs/guides/checking-in-ci.md
  - Basics:
      - docs/installing.md
      - docs/glossary.md
      - docs/commands.md
      - docs/manifest.md
      - docs/lock.md
      - docs/hosts.md
      - docs/runbooks.md
  - What gets installed:
      - docs/planning.md
      - docs/libraries.md
      - docs/sources.md
      - docs/forward-compatibility.md
      - docs/importing.md
      - docs/code.md
      - docs/building.md
  - Every day:
      - docs/running.md
      - docs/packages.md
      - docs/edits.md
      - docs/integration.md
      - docs/environments.md
      - docs/disk-space.md
      - docs/exporting.md
      - docs/images.md
  - Networks and safety:
      - docs/private-packages.md
      - docs/proxies.md
      - docs/mirrors.md
      - docs/secrets.md
      - docs/consent.md
  - Finding faults:
      - docs/doctor.md
      - docs/watch.md
      - docs/check.md
      - docs/deep-check.md
      - docs/audit.md
      - docs/repairing.md
  - Many machines:
      - docs/lab.md
      - docs/cluster.md
      - docs/layers.md
      - docs/shared-store.md
      - docs/shared-disks.md
      - docs/report.md
      - docs/windows.md
      - docs/arm.md
  - About envforge:
      - docs/tested.md
      - docs/performance.md
      - docs/trying-a-gpu.md
  - For contributors:
      - docs/contributing.md
      - docs/architecture.md
      - docs/tables.md
      - docs/testing.md
  - Changes: CHANGELOG.md
