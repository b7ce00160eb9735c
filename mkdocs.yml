# The manual as a site. scripts/manual builds it.
site_name: templat
site_description: The manual of templat, which simulates the early universe on a lattice
site_dir: build/manual
use_directory_urls: false  # The pages then also open from the disk.
strict: true
hooks:
  - manual/hooks.py

theme:
  name: material
  custom_dir: manual/theme
  font: false  # Web fonts would come from the network.
  icon:
    logo: material/grid
  features: [navigation.sections, navigation.top, search.highlight]
extra:
  generator: false
extra_css: [katex/katex.min.css, assets/manual.css]
extra_javascript: [katex/katex.min.js, assets/equations.js]

markdown_extensions:
  - pymdownx.arithmatex:
      generic: true
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 4

plugins:
  - search:
      separator: '[\s\-.,:;=()`/]+'
  - mkdocstrings:
      handlers:
        python:
          paths: [apps/python]
          options:
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_signature_annotations: true
            show_source: false

nav:
  - Start:
      - Overview: index.md
      - Tutorial: tutorial.md
      - Installing: installing.md
  - Guides:
      - Preheating: guides/preheating.md
      - Inflation: guides/inflation.md
      - Defects: guides/defects.md
      - Axions: guides/axions.md
      - Axion strings: guides/axion-strings.md
      - Oscillons: guides/oscillons.md
      - Q-balls: guides/q-balls.md
      - Electroweak: guides/electroweak.md
      - A first-order transition: guides/phase-transition.md
      - Python: python.md
      - models.md
      - from-cosmolattice.md
  - Reference:
      - running.md
      - parameters.md
      - formulas.md
      - Couplings: couplings.md
      - combinations.md
      - inflation.md
      - Fluids and transitions: fluids.md
      - defects.md
      - objects.md
      - topology.md
      - regridding.md
      - files.md
      - results.md
      - scans.md
      - figures.md
      - Jobs and warnings: jobs.md
      - Physics: physics.md
      - python-reference.md
  - Speed:
      - performance.md
      - scaling.md
      - tuning.md
  - The code:
      - extending.md
      - architecture.md
